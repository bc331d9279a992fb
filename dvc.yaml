# Each stage lists the code that it imports, which a test checks. Rows come from params.yaml.
stages:
  fetch:
    foreach: ${downloads}
    do:
      cmd: python -m qgcore.stages.fetch ${key}
      deps:
        [qgcore/config, qgcore/corpora/download.py, qgcore/errors.py, qgcore/files.py,
         qgcore/layout.py, qgcore/stages/fetch.py, qgcore/stages/runner.py]
      params:
        - downloads.${key}
      outs:
        - data/raw/${key}:
            persist: true

  ingest:
    foreach: ${corpora}
    do:
      cmd: python -m qgcore.stages.ingest ${key}
      deps:
        ["${item.path}", "data/domains/${item.domain}/cleanup.yaml",
         qgcore/config, qgcore/corpora, qgcore/documents, qgcore/examples.py, qgcore/domain.py, qgcore/errors.py,
         qgcore/files.py, qgcore/layout.py, qgcore/stages/ingest.py, qgcore/stages/runner.py,
         qgcore/tables.py]
      params:
        - corpora.${key}
        - downloads
      outs:
        - data/ingested/${key}

  featurize:
    foreach: ${corpora}
    do:
      cmd: python -m qgcore.stages.featurize ${key}
      deps:
        ["data/domains/${item.domain}", "data/ingested/${key}",
         qgcore/config, qgcore/domain.py, qgcore/errors.py, qgcore/examples.py, qgcore/features,
         qgcore/files.py, qgcore/layout.py, qgcore/shards.py, qgcore/stages/featurize.py,
         qgcore/stages/runner.py, qgcore/tables.py]
      params:
        - corpora.${key}.aux_required
        - features
      outs:
        - data/features/${key}
      metrics:
        - reports/corpora/${key}.json:
            cache: false

  embed:
    foreach: ${corpora}
    do:
      cmd: python -m qgcore.stages.embed ${key}
      deps:
        ["data/features/${key}",
         qgcore/config, qgcore/domain.py, qgcore/errors.py, qgcore/examples.py, qgcore/features,
         qgcore/files.py, qgcore/layout.py, qgcore/prepared.py, qgcore/stages/embed.py,
         qgcore/stages/runner.py, qgcore/tables.py]
      params:
        - corpora.${key}.vectors
      outs:
        - data/vectors/${key}.parquet

  mine:
    foreach: ${corpora}
    do:
      cmd: python -m qgcore.stages.mine ${key}
      deps:
        ["data/features/${key}",
         qgcore/config, qgcore/domain.py, qgcore/errors.py, qgcore/examples.py, qgcore/files.py,
         qgcore/layout.py, qgcore/mining, qgcore/prepared.py, qgcore/stages/mine.py,
         qgcore/stages/runner.py, qgcore/tables.py]
      params:
        - mining.${item.domain}
      outs:
        - data/mined/${key}

  train:
    foreach: ${runs}
    do:
      cmd: python -m qgcore.stages.train ${key}
      deps:
        ["data/features/${item.corpus}", "data/mined/${item.corpus}/itemset.json",
         "data/vectors/${item.corpus}.parquet",
         qgcore/batching, qgcore/config, qgcore/domain.py, qgcore/errors.py, qgcore/examples.py,
         qgcore/files.py, qgcore/hub.py, qgcore/layout.py, "qgcore/models/${item.family}",
         qgcore/models/base.py, qgcore/models/locate.py, qgcore/models/stored.py,
         qgcore/objectives, qgcore/prepared.py, qgcore/stages/runner.py, qgcore/stages/train.py,
         qgcore/tables.py, qgcore/training]
      params:
        - runs.${key}
        - ${item.family}.${item.recipe}.model
        - ${item.family}.${item.recipe}.train
      outs:
        - models/${key}/weights
      plots:
        - reports/curves/${key}.csv:
            cache: false
            x: step
            y: dev_loss

  predict:
    foreach: ${runs}
    do:
      cmd: python -m qgcore.stages.predict ${key}
      deps:
        ["data/features/${item.corpus}", "models/${key}/weights",
         qgcore/batching, qgcore/config, qgcore/converted.py, "qgcore/decoding/${item.family}",
         qgcore/decoding/generator.py, qgcore/decoding/settings.py, qgcore/domain.py,
         qgcore/errors.py, qgcore/examples.py, qgcore/files.py, qgcore/hub.py, qgcore/layout.py,
         "qgcore/models/${item.family}", qgcore/models/base.py, qgcore/models/stored.py,
         qgcore/overlap.py, qgcore/prepared.py, qgcore/selection/auxiliary.py,
         qgcore/selection/tree.py, qgcore/shards.py, qgcore/stages/predict.py,
         qgcore/stages/runner.py, qgcore/tables.py, qgcore/words.py]
      params:
        - runs.${key}
        - ${item.family}.${item.recipe}.decode
      outs:
        - data/predictions/${key}
        - models/${key}/decode.json

  score:
    foreach: ${runs}
    do: &score
      cmd: python -m qgcore.stages.score ${key}
      deps:
        ["data/features/${item.corpus}", "data/mined/${item.corpus}/itemset.json",
         "data/predictions/${key}",
         qgcore/config, qgcore/domain.py, qgcore/errors.py, qgcore/examples.py, qgcore/files.py,
         qgcore/layout.py, qgcore/overlap.py, qgcore/prepared.py, qgcore/scoring,
         qgcore/stages/runner.py, qgcore/stages/score.py, qgcore/tables.py]
      params:
        - score
      metrics:
        - reports/metrics/${key}.json:
            cache: false

  predict-evaluation:
    foreach: ${evaluations}
    do:
      cmd: python -m qgcore.stages.predict ${key}
      deps:
        ["data/features/${item.corpus}", "models/${item.run}/weights",
         qgcore/batching, qgcore/config, qgcore/converted.py, "qgcore/decoding/${item.family}",
         qgcore/decoding/generator.py, qgcore/decoding/settings.py, qgcore/domain.py,
         qgcore/errors.py, qgcore/examples.py, qgcore/files.py, qgcore/hub.py, qgcore/layout.py,
         "qgcore/models/${item.family}", qgcore/models/base.py, qgcore/models/stored.py,
         qgcore/overlap.py, qgcore/prepared.py, qgcore/selection/auxiliary.py,
         qgcore/selection/tree.py, qgcore/shards.py, qgcore/stages/predict.py,
         qgcore/stages/runner.py, qgcore/tables.py, qgcore/words.py]
      params:
        - evaluations.${key}
        - ${item.family}.${item.recipe}.decode
      outs:
        - data/predictions/${key}

  score-evaluation:
    foreach: ${evaluations}
    do: *score

  report:
    cmd: python -m qgcore.stages.report
    deps:
      [data/features, data/predictions, reports/curves, reports/metrics,
       qgcore/config, qgcore/domain.py, qgcore/errors.py, qgcore/examples.py, qgcore/files.py,
       qgcore/layout.py, qgcore/overlap.py, qgcore/prepared.py, qgcore/reporting, qgcore/scoring,
       qgcore/stages/report.py, qgcore/stages/runner.py, qgcore/tables.py]
    params:
      - runs
      - evaluations
    outs:
      - reports/report

# Also the committed metrics of rows that are not enabled.
metrics:
  - reports/metrics
