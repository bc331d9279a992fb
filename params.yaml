# Every setting of the pipeline; docs/params.md explains each key.
# `dvc repro` builds the rows below. `qg enable NAME` brings in a row from the catalog at the end.

# A run trains a recipe on a corpus. `model`, `train` and `decode` override the recipe's values.
runs:
  squad-cqg2-l: {corpus: squad, family: recurrent, recipe: cqg}
  policyqa-attn-ner-all:
    {corpus: policyqa, family: recurrent, recipe: seq2seq, train: {constraints: {c1: 0.05, c2: 0.05, c3: 0.05}}}
  policyqa-constant:
    corpus: policyqa
    family: retrieval
    recipe: choice
    model: {estimator: constant, use_types: false, splices: 0, wording_power: 1.0}
    decode: {rouge_gain: 0.0, word_cost: 0.45, generic_discount: 0.0, sharpness: 1.0}
  policyqa-retrieval:
    corpus: policyqa
    family: retrieval
    recipe: choice
    model: {estimator: neighbours, use_types: false, splices: 0, wording_power: 1.0}
    decode: {rouge_gain: 0.0, word_cost: 0.45, generic_discount: 0.0, sharpness: 1.0}
  policyqa-best: {corpus: policyqa, family: retrieval, recipe: choice}
  sample-cqg: {corpus: sample-facts, family: recurrent, recipe: tiny}
  sample-constrained:
    corpus: sample-policies
    family: recurrent
    recipe: tiny
    model: {input: passage, controls: [], features: [entity], copy_gate: false}
    train: {batch_size: 4, drop_without_aux: false, constraints: {c1: 0.2, c2: 0.2, c3: 0.2}}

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
  general:
    {support: 0.02, min_passages: 5, confidence: 0.25, max_length: 3, memory_mb: 2000, itemset: null}
  privacy:
    {support: 0.05, min_passages: 5, confidence: 0.6, max_length: 3, memory_mb: 2000, itemset: null}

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
      attention_size: 128
      copy_gate: true
      hidden_size: 300
      word_size: 300
      control_size: 16
      feature_size: 8
      vocabulary: 20000
      output_words: 3000        # paper: null, the whole vocabulary
      shortlist: 800            # paper: null, the whole softmax
      vectors: frozen           # paper: tuned
      dropout: 0.3
    train:
      seed: 1
      epochs: 4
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
    decode:
      aux: gold
      beam: 5                   # paper: 3
      patience: 2
      length_penalty: 1.7       # paper: 0
      max_tokens: 40
      block_repeats: 3          # paper: 0
      dev_limit: 2000
  seq2seq:                      # Lamba and Hsu's Seq2Seq+Attn+NER
    model:
      input: passage
      controls: []
      strategy: 2
      features: [entity]
      cell: gru
      bidirectional: false
      attention_size: 32
      copy_gate: false
      hidden_size: 128
      word_size: 128
      control_size: 16
      feature_size: 8
      vocabulary: 20000
      output_words: 3000
      shortlist: null
      vectors: none
      dropout: 0.3
    train:
      seed: 1
      epochs: 3
      max_steps: null
      batch_size: 8
      optimizer: adam           # paper: sgd
      learning_rate: 0.005      # paper: 0.001
      betas: [0.9, 0.999]
      weight_decay: 0.0
      schedule: linear
      warmup: 0.02
      clip_norm: 5.0
      evaluate_every: null
      patience: 2
      dev_limit: null
      drop_without_aux: false
      constraints: {c1: 0.0, c2: 0.0, c3: 0.0}
    decode:
      aux: none
      beam: 1
      patience: 1
      length_penalty: 0.0
      max_tokens: 40
      block_repeats: 0
      dev_limit: null
  tiny:                         # CQG2+L, small enough for the sample
    model:
      input: sentence
      controls: [answer, aux]
      strategy: 2
      features: [case, pos, entity]
      cell: gru
      bidirectional: true
      attention_size: 32
      copy_gate: true
      hidden_size: 64
      word_size: 32
      control_size: 16
      feature_size: 8
      vocabulary: 150
      output_words: 60
      shortlist: null
      vectors: none
      dropout: 0.2
    train:
      seed: 1
      epochs: 25
      max_steps: null
      batch_size: 16
      optimizer: adam
      learning_rate: 0.01
      betas: [0.9, 0.999]
      weight_decay: 0.0
      schedule: linear
      warmup: 0.02
      clip_norm: 5.0
      evaluate_every: null
      patience: 8
      dev_limit: null
      drop_without_aux: true
      constraints: {c1: 0.0, c2: 0.0, c3: 0.0}
    decode:
      aux: gold
      beam: 3
      patience: 2
      length_penalty: 1.0
      max_tokens: 20
      block_repeats: 2
      dev_limit: null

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
    decode:
      aux: gold
      beam: 4
      patience: 2
      length_penalty: 1.35
      max_tokens: 48
      block_repeats: 4
      missed_aux_cost: 0.15
      shortlist: true
      dev_limit: 300
  policy:                       # Lamba and Hsu's T5-small+NER
    model:
      input: passage
      controls: []
      base: google-t5/t5-small
      start_from: null
      entity_input: true
      lora_rank: null
      lora_scale: 1.0
      dropout: 0.1
      aux_omitted: 0.0
      aux_thinned: 0.0
      shortlist: 2000
    train:
      seed: 1
      epochs: 1
      max_steps: null
      batch_size: 4
      optimizer: adam
      learning_rate: 0.0005
      betas: [0.9, 0.999]
      weight_decay: 0.0
      schedule: linear
      warmup: 0.02
      clip_norm: 1.0
      evaluate_every: 110
      patience: 2
      dev_limit: 100
      drop_without_aux: false
      constraints: {c1: 0.0, c2: 0.0, c3: 0.0}
    decode:
      aux: none
      beam: 1
      patience: 1
      length_penalty: 0.0
      max_tokens: 40
      block_repeats: 0
      missed_aux_cost: 0.0
      shortlist: false
      dev_limit: null

retrieval:
  choice:                       # picks the train question of least risk
    model:
      input: passage
      controls: []
      estimator: classifier
      use_types: true
      max_questions: 1000
      splices: 1000
      wording_power: 0.5
      max_terms: 10000
      neighbours: 40
      neighbour_share: 0.35
      hidden_size: 192
      members: 3
      dropout: 0.6
    train:
      seed: 1
      epochs: 16
      max_steps: null
      batch_size: 32
      optimizer: adam
      learning_rate: 0.005
      betas: [0.9, 0.999]
      weight_decay: 0.2
      schedule: linear
      warmup: 0.02
      clip_norm: 5.0
      evaluate_every: null
      patience: 3
      dev_limit: null
      drop_without_aux: false
      constraints: {c1: 0.0, c2: 0.0, c3: 0.0}
    decode:
      aux: none
      ngram_gains: [1.0, 2.0, 3.0, 4.0]
      rouge_gain: 60.0
      word_cost: 0.0
      short_passage: 75
      generic_discount: 1.0
      sharpness: 2.4
      dev_limit: null

score:
  meteor: true

# Not tracked by DVC: where work runs does not decide whether it is stale.
compute:
  device: auto
  mixed_precision: true         # train in bfloat16 where the hardware has it
  workers: null                 # null: one for each core
  scheduler: null               # a Dask scheduler's address
  train_processes: 1            # more than one trains under torchrun
  checkpoint_seconds: 60

# Scheduled runs, which docs/scheduling.md explains. Not tracked by DVC.
flows:
  port: 4200                    # of the server that `python -m flows serve` starts on loopback
  timezone: UTC
  reproduce:
    cron: "0 1 * * *"           # null: only on request
    stages_at_once: null        # null: up to one for each core
    download_retry_seconds: [5, 20]
    gate:                       # null: promote nothing
      run: sample-cqg           # becomes models/promoted, unless its dev score is worse
      metric: bleu4
      tolerance: 0.5
  generate:
    cron: "0 5 * * *"
    documents: data/sample/documents
    dataset: data/generated
    model: shipped              # promoted: follow the gate, once it watches a run of your own
    variants: 1
    keep_versions: 3

# Rows that `dvc repro` leaves alone until `qg enable NAME` moves them up.
catalog:
  runs:
    squad-cqg1: {corpus: squad, family: recurrent, recipe: cqg, model: {strategy: 1, features: []}}
    squad-cqg2: {corpus: squad, family: recurrent, recipe: cqg, model: {features: []}}
    squad-cqg1-l: {corpus: squad, family: recurrent, recipe: cqg, model: {strategy: 1}}
    squad-cqg-no-aux: {corpus: squad, family: recurrent, recipe: cqg, model: {controls: [answer]}}
    squad-cqg-no-answer: {corpus: squad, family: recurrent, recipe: cqg, model: {controls: [aux]}}
    squad-learn2ask:
      {corpus: squad, family: recurrent, recipe: cqg, model: {cell: lstm, controls: [], features: [], copy_gate: false, output_words: 8000}}
    squad-nqgpp:                # the same parts as squad-cqg-no-aux, so it takes another seed
      {corpus: squad, family: recurrent, recipe: cqg, model: {controls: [answer]}, train: {seed: 2}}
    squad-t5-controlled: {corpus: squad, family: t5, recipe: controlled}
    policyqa-nqg:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, model: {cell: lstm, bidirectional: true, features: [], word_size: 300, vectors: frozen}}
    policyqa-gru:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, model: {attention_size: null, features: []}}
    policyqa-gru-ner:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, model: {attention_size: null}}
    policyqa-gru-ner-c1:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, model: {attention_size: null}, train: {constraints: {c1: 0.05}}}
    policyqa-gru-ner-c2:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, model: {attention_size: null}, train: {constraints: {c2: 0.05}}}
    policyqa-gru-ner-c1-c2:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, model: {attention_size: null}, train: {constraints: {c1: 0.05, c2: 0.05}}}
    policyqa-attn: {corpus: policyqa, family: recurrent, recipe: seq2seq, model: {features: []}}
    policyqa-attn-ner: {corpus: policyqa, family: recurrent, recipe: seq2seq}
    policyqa-attn-ner-c1:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, train: {constraints: {c1: 0.05}}}
    policyqa-attn-ner-c2:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, train: {constraints: {c2: 0.05}}}
    policyqa-attn-ner-c3:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, train: {constraints: {c3: 0.05}}}
    policyqa-attn-ner-seed2: {corpus: policyqa, family: recurrent, recipe: seq2seq, train: {seed: 2}}
    policyqa-attn-ner-all-seed2:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, train: {seed: 2, constraints: {c1: 0.05, c2: 0.05, c3: 0.05}}}
    policyqa-attn-ner-seed3: {corpus: policyqa, family: recurrent, recipe: seq2seq, train: {seed: 3}}
    policyqa-attn-ner-all-seed3:
      {corpus: policyqa, family: recurrent, recipe: seq2seq, train: {seed: 3, constraints: {c1: 0.05, c2: 0.05, c3: 0.05}}}
    policyqa-shuffled-attn-ner: {corpus: policyqa-shuffled, family: recurrent, recipe: seq2seq}
    policyqa-shuffled-attn-ner-all:
      {corpus: policyqa-shuffled, family: recurrent, recipe: seq2seq, train: {constraints: {c1: 0.05, c2: 0.05, c3: 0.05}}}
    policyqa-t5: {corpus: policyqa, family: t5, recipe: policy, model: {entity_input: false}}
    policyqa-t5-ner: {corpus: policyqa, family: t5, recipe: policy}
    policyqa-t5-ner-c1:
      {corpus: policyqa, family: t5, recipe: policy, train: {constraints: {c1: 0.05}}}
    policyqa-t5-ner-c2:
      {corpus: policyqa, family: t5, recipe: policy, train: {constraints: {c2: 0.05}}}
    policyqa-t5-ner-all:
      {corpus: policyqa, family: t5, recipe: policy, train: {constraints: {c1: 0.05, c2: 0.05, c3: 0.05}}}
  evaluations:
    squad-t5-controlled-no-aux:
      {run: squad-t5-controlled, corpus: squad, family: t5, recipe: controlled, decode: {aux: none}}
    squad-t5-controlled-chosen:
      {run: squad-t5-controlled, corpus: squad, family: t5, recipe: controlled, decode: {aux: chosen}}
    squad-t5-controlled-new-wiki:
      {run: squad-t5-controlled, corpus: new-wiki, family: t5, recipe: controlled}
  corpora:
    policyqa-shuffled:          # the second paper's split
      path: data/raw/policyqa
      files: {train: train.json, dev: dev.json, test: test.json}
      split: shuffled
      domain: privacy
      vectors: null
      aux_required: false
    new-wiki:
      path: data/raw/squadshifts
      files: {test: new_wiki_v1.0.json}
      split: files
      domain: general
      vectors: null
      aux_required: true
  downloads:
    squadshifts:
      retries: 3
      files:
        new_wiki_v1.0.json:
          url: https://raw.githubusercontent.com/modestyachts/squadshifts-website/master/datasets/new_wiki_v1.0.json
          checksum: md5:135ff3cd1c429f8c4ed70cf40753822b
