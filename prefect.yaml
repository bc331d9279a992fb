# For teams with work pools: run `prefect deploy --all` here. See docs/scheduling.md.
# `python -m flows serve` does not read this file.
name: qgcore

build:
  - prefect.deployments.steps.run_shell_script:
      id: workspace
      script: pwd
      stream_output: false

# Runs happen in this folder, not in a copy, because the DVC cache and the dataset live here.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ workspace.stdout }}"

definitions:
  work_pool: &pool
    name: qgcore
    job_variables:
      working_dir: "{{ workspace.stdout }}"
      env:
        DO_NOT_TRACK: "1"

deployments:
  - name: pooled
    entrypoint: flows.reproduce.reproduce
    work_pool: *pool
    schedules:
      - {cron: "0 1 * * *", timezone: UTC}
  - name: pooled
    entrypoint: flows.generate.generate
    work_pool: *pool
    schedules:
      - {cron: "0 5 * * *", timezone: UTC}
