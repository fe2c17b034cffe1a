# The sample study, and the defaults that every study inherits. docs/settings.md lists the keys.
# To change a few, leave this file alone and pass --configfile mine.yaml, or --config key=value.
# studies/ holds the configs of the papers and of the benchmarks.

# Where public corpora and vocabularies are read from, and downloaded to.
data_dir: data

# What is built when no target is named: the sample study.
targets:
  - results/tables/sample.md
  - results/tables/sample_pio.csv
  - results/tables/sample_nli4ct.csv
  - results/tables/sample_claims_statistics.csv
  - results/tables/sample_claims_examples.csv
  - results/figures/sample_claims_lengths.svg
  - results/submissions/sample_claims/crf/none/n0.csv

# A verdict needs three seeds. Five give much narrower intervals, and a new seed trains only that seed.
seeds: [1, 2, 3]

datasets:
  # A small synthetic, model-labelled corpus in the benchmarks' file formats. Its scores mean nothing outside itself.
  sample_nli4ct: {format: nli4ct, folder: sample, baselines: [always_contradiction, tfidf]}
  sample_claims: {format: redhot_claims, folder: sample, by_sentence: true, classes: [claim], baselines: [majority]}
  sample_pio: {format: redhot_pio, folder: sample, baselines: [majority]}

models:
  majority: {kind: constant}
  always_contradiction: {kind: constant, label: Contradiction}
  tfidf: {kind: linear}
  crf: {kind: crf}

  # For the sample study: 4 million parameters, which need a high rate and many passes.
  bert_tiny:
    kind: transformer
    checkpoint: google/bert_uncased_L-2_H-128_A-2
    epochs: 10
    batch_size: 8
    learning_rate: 5.0e-4
    memory_mb: 1000

# `local` runs SmolLM2-360M on this machine. docs/llm.md shows how to name an endpoint.
llms:
  tiny: {model: HuggingFaceTB/SmolLM2-135M-Instruct, max_tokens: 40}

# Each augmenter in docs/methods.md is already a method. Name a variant or a combination here:
#   aeda_questions: {augmenter: aeda, classes: [question]}
#   both: {combine: [aeda, verb_random]}
methods:
  class_weights: {class_weights: true}
  bat: {adversarial: 0.2}  # 0.2 and 5.0 are the published values
  mesh: {augmenter: mesh, first_stage: true}
  perturb: {augmenter: perturb, samples: 4}  # a small model often copies what it should contradict
  sample_chat: {augmenter: chat, llm: tiny, samples: 2}

tables:
  sample:
    dataset: sample_claims
    caption: The bundled corpus is synthetic and model-labelled. This table shows the workflow, not a finding.
    columns: [f1_claim, precision, recall]
    grid:
      - {models: [crf], methods: [oversample, entity, sample_chat], amounts: [n40]}
      - {models: [bert_tiny], methods: [aeda, verb_random], amounts: [n40]}
  sample_nli4ct:
    dataset: sample_nli4ct
    caption: The bundled corpus is synthetic and model-labelled.
    seeds: [1]
    columns: [f1, faithfulness, consistency]
    grid:
      - {models: [bert_tiny], methods: [aeda], amounts: [x2]}
  sample_pio:
    dataset: sample_pio
    caption: The bundled corpus is synthetic and model-labelled.
    seeds: [1]
    columns: [precision, recall]
    grid:
      - {models: [bert_tiny], methods: [entity, bat], amounts: [x1]}
