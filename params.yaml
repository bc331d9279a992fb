# Every setting of the pipeline; docs/params.md explains each key.
# `dvc repro` builds the rows below. `qg enable NAME` brings in a row from the catalog at the end.

# A run trains a recipe on a corpus. `model` and `train` override the recipe's values.
runs:
  squad-cqg2-l: {corpus: squad, family: recurrent, recipe: cqg}
  squad-t5-controlled: {corpus: squad, family: t5, recipe: controlled}

# An evaluation tests a trained run on another corpus, or with other `decode` values.
evaluations: {}

corpora:
  squad:
    path: data/raw/squad
    files: {train: train-v1.1.json, dev: dev-v1.1.json}
    split: halve-dev
    domain: general
    vectors: en_core_web_lg-3.8.0
    aux_required: true
  policyqa:
    path: data/raw/policyqa
    files: {train: train.json, dev: dev.json, test: test.json}
    split: files                # paper: shuffled
    domain: privacy
    vectors: en_core_web_lg-3.8.0
    aux_required: false
  sample-facts:
    path: data/sample/facts
    files: {train: train.json, dev: dev.json, test: test.json}
    split: files
    domain: general
    vectors: null
    aux_required: true
  sample-policies:
    path: data/sample/policies
    files: {train: train.json, dev: dev.json, test: test.json}
    split: files
    domain: privacy
    vectors: null
    aux_required: false

downloads:
  squad:
    retries: 3
    files:
      train-v1.1.json:
        url: https://rajpurkar.github.io/SQuAD-explorer/dataset/train-v1.1.json
        checksum: md5:981b29407e0affa3b1b156f72073b945
      dev-v1.1.json:
        url: https://rajpurkar.github.io/SQuAD-explorer/dataset/dev-v1.1.json
        checksum: md5:3e85deb501d4e538b6bc56f786231552
  policyqa:
    retries: 3
    files:
      train.json:
        url: https://raw.githubusercontent.com/wasiahmad/PolicyQA/775538bc6d932e9d0dd16975d4373659cf8964fe/data/train.json
        checksum: git-blob:aec731244ecf09b3fe42dc82197952e9d11a199e
      dev.json:
        url: https://raw.githubusercontent.com/wasiahmad/PolicyQA/775538bc6d932e9d0dd16975d4373659cf8964fe/data/dev.json
        checksum: git-blob:5de6a619efb80f0a5c78278612b2431b53d716d3
      test.json:
        url: https://raw.githubusercontent.com/wasiahmad/PolicyQA/775538bc6d932e9d0dd16975d4373659cf8964fe/data/test.json
        checksum: git-blob:3633b5cd518c8234e5ca853d65443ee81a94accf

features:
  pipeline: en_core_web_sm-3.8.0

# One entry for each folder in data/domains. `itemset: {term: weight}` overrides C3's choice.
mining:
  general: {support: 0.02, confidence: 0.25, max_length: 3, memory_mb: 2000, itemset: null}
  privacy: {support: 0.05, confidence: 0.6, max_length: 3, memory_mb: 2000, itemset: null}

# Recipes, by family. "paper:" marks a value that differs from the paper's.
recurrent:
  cqg:                          # Cao et al.'s CQG2+L
    model:
      input: sentence
      controls: [answer, aux]
      strategy: 2
      features: [case, pos, entity]
      cell: gru
      bidirectional: true
      attention_size: 300
      copy_gate: true
      hidden_size: 300
      word_size: 300
      control_size: 16
      feature_size: 8
      vocabulary: 20000
      output_words: 3000        # paper: null, the whole vocabulary
      vectors: frozen           # paper: tuned
      dropout: 0.3
    train:
      seed: 1
      epochs: 6
      max_steps: null
      batch_size: 64            # paper: 32
      optimizer: adam
      learning_rate: 0.002      # paper: 0.001
      betas: [0.8, 0.999]
      weight_decay: 0.0
      schedule: linear          # paper: constant
      warmup: 0.02              # paper: 0
      clip_norm: 5.0
      evaluate_every: null
      patience: 2
      dev_limit: 2000
      drop_without_aux: true
      constraints: {c1: 0.0, c2: 0.0, c3: 0.0}

t5:
  controlled:                   # Cao et al.'s controls on a pretrained model; this one ships
    model:
      input: sentence
      controls: [answer, aux]
      base: google/flan-t5-small
      start_from: null
      entity_input: false
      lora_rank: 16
      lora_scale: 2.0
      dropout: 0.0
      aux_omitted: 0.45
      aux_thinned: 0.15
      shortlist: 4000
    train:
      seed: 1
      epochs: 1
      max_steps: null
      batch_size: 16
      optimizer: adam
      learning_rate: 0.001
      betas: [0.9, 0.99]
      weight_decay: 0.0
      schedule: linear
      warmup: 0.02
      clip_norm: 1.0
      evaluate_every: 500
      patience: null
      dev_limit: 400
      drop_without_aux: false
      constraints: {c1: 0.0, c2: 0.0, c3: 0.0}

# Not tracked by DVC: where work runs does not decide whether it is stale.
compute:
  device: auto
  workers: null                 # null: one for each core
  scheduler: null               # a Dask scheduler's address
  train_processes: 1            # more than one trains under torchrun
  checkpoint_seconds: 60
