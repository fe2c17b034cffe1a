# CAISA (SemEval-2023 Task 8) on RedHOT, and medaug's best recipes for its two tasks.
# docs/data.md says how to get the posts into data_dir/redhot.

datasets:
  claims:
    format: redhot_claims
    by_sentence: true
    equal_updates: false  # the paper's schedule, in which added rows add updates
    classes: [claim]  # augment the rare class only
    baselines: [majority, tfidf]
    predictions: {paper: distilbert/verb_random/n100, best: claims_folds/posts_best/none/n0/seed1}
  pio:
    format: redhot_pio
    equal_updates: false
    metric: harmonic_f1  # as in the paper's Table 9
    baselines: [majority, tfidf]
    predictions: {paper: bert/verb_random/x1, best: pio_folds/pio_best/none/n0/seed1}
  # For choosing a recipe: nearly every post is scored, and claims are tagged in whole posts.
  # dev is small because the models for these keep their last epoch.
  claims_folds: {format: redhot_claims, folds: 3, dev_share: 0.03, baselines: [majority]}
  pio_folds: {format: redhot_pio, folds: 3, dev_share: 0.03, baselines: [majority]}

models:
  distilbert: &distilbert
    kind: transformer
    checkpoint: distilbert/distilbert-base-uncased
    epochs: 2  # raise it if the log's dev score is still climbing
    batch_size: 32
    learning_rate: 5.0e-5
  distilbert_tagger: &distilbert_tagger
    <<: *distilbert
    epochs: 4  # a few hundred posts make few updates, so more passes and smaller batches
    patience: 2
    batch_size: 8
  bert: &bert
    kind: transformer
    checkpoint: google-bert/bert-base-cased
    epochs: 2
    batch_size: 3
    learning_rate: 2.0e-4
    tune_bias: true  # 97% of the words are O, and a tagger left to itself finds a tenth of the others
  biobert: {<<: *bert, checkpoint: dmis-lab/biobert-v1.1}  # the CAISA paper's tagger

  # The best recipes, and the steps to them. Each bias and penalty was chosen on the rows that score it.
  roberta: &roberta
    kind: transformer
    checkpoint: FacebookAI/roberta-base
    epochs: 2
    batch_size: 4
    learning_rate: 1.0e-4
    keep: last
  deberta_posts: {<<: *roberta, checkpoint: &anli MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli}
  posts_both: &posts_both {kind: ensemble, members: [roberta, deberta_posts]}
  posts_best: {<<: *posts_both, bias: {claim: 0.75, claim_per_exp: 0.4, per_exp: 0.4}}

  roberta_pio: &roberta_pio {<<: *roberta, epochs: 3}
  roberta_context: {<<: *roberta_pio, read_context: true}
  deberta_context: {<<: *roberta_pio, read_context: true, checkpoint: *anli}
  pio_biased: {kind: ensemble, members: [roberta_pio], bias: {O: -1.5}}
  pio_context: {kind: ensemble, members: [roberta_context], bias: {O: -1.5}}
  pio_both: &pio_both {kind: ensemble, members: [roberta_context, deberta_context], bias: {O: -1.0}}
  pio_best: {<<: *pio_both, distance_penalty: 0.25, bias: {O: -1.5}}

tables:
  claims_augmentation:  # the CAISA paper's Table 7
    dataset: claims
    caption: &claims_subset >-
      The data is a subset of the task's posts, richer in claims, so compare rows with each other
      and not with the paper's absolute figures. For chat, SmolLM2-360M stands in for YouChat.
    columns: &claims_columns [f1_claim, f1_claim_per_exp, f1_O, f1_per_exp, f1_question, precision, recall]
    grid:
      - {models: [crf], methods: &caisa [oversample, entity, verb_random, verb_antonym, aeda, chat], amounts: [n400]}
      - {models: [distilbert], methods: [class_weights]}
      - {models: [distilbert], methods: *caisa, amounts: [n100, n400]}
    paper:
      crf/none/n0: [11.1, 12.7, 76.5, 49.5, 71.0, 51.1, 42.1, 44.1]
      crf/entity/n400: [13.7, 12.1, 77.4, 48.2, 70.3, 56.1, 41.7, 44.3]
      crf/verb_random/n400: [11.3, 15.1, 76.4, 50.2, 69.5, 50.5, 42.4, 44.5]
      crf/verb_antonym/n400: [11.7, 8.9, 75.9, 49.6, 69.2, 47.2, 41.6, 43.1]
      crf/aeda/n400: [5.4, 4.8, 77.0, 47.8, 67.7, 44.5, 39.5, 40.6]
      crf/chat/n400: [9.2, 12.0, 75.3, 49.1, 68.7, 46.1, 41.4, 42.9]
      distilbert/none/n0: [25.8, 32.0, 77.6, 56.8, 76.4, 57.9, 52.0, 53.7]
      distilbert/entity/n100: [27.9, 29.3, 77.5, 56.5, 76.8, 56.7, 52.3, 53.6]
      distilbert/verb_random/n100: [27.9, 34.2, 77.5, 56.2, 76.6, 58.3, 52.8, 54.5]
      distilbert/verb_antonym/n100: [27.5, 29.1, 77.6, 56.3, 77.2, 57.7, 52.0, 53.5]
      distilbert/aeda/n100: [25.5, 28.5, 77.8, 56.7, 76.9, 56.3, 51.9, 53.1]
      distilbert/chat/n100: [26.2, 35.8, 77.6, 56.9, 76.1, 59.0, 52.9, 54.5]
      distilbert/entity/n400: [29.7, 29.8, 77.1, 57.1, 77.2, 56.7, 53.1, 54.2]
      distilbert/verb_random/n400: [22.3, 29.9, 77.7, 56.5, 77.2, 56.5, 51.3, 52.7]
      distilbert/verb_antonym/n400: [18.6, 32.1, 77.4, 56.6, 76.3, 57.0, 50.7, 52.2]
      distilbert/aeda/n400: [28.9, 35.2, 77.6, 56.7, 76.7, 59.1, 53.1, 55.0]
      distilbert/chat/n400: [21.0, 30.1, 77.0, 57.0, 76.3, 54.8, 51.1, 52.3]

  claims_multiple:  # Table 8
    dataset: claims
    caption: *claims_subset
    columns: *claims_columns
    grid:
      - {models: [distilbert], methods: [class_weights, oversample, entity, verb_random, aeda], amounts: [x4]}
    paper:
      distilbert/none/n0: [25.8, 32.0, 77.6, 56.8, 76.4, 57.9, 52.0, 53.7]
      distilbert/entity/x4: [23.8, 27.8, 76.6, 55.1, 77.1, 54.7, 51.1, 52.1]
      distilbert/verb_random/x4: [15.4, 36.5, 77.7, 56.3, 77.4, 57.7, 51.2, 52.7]
      distilbert/aeda/x4: [24.4, 32.1, 76.9, 55.6, 76.9, 57.7, 51.6, 53.2]

  pio_augmentation:  # Table 9
    dataset: pio
    caption: >-
      bert-base-cased stands in for the paper's BioBERT, on the rows whose posts still exist. Unlike the paper's,
      each model has its bias against O set on the dev split.
    columns: [precision, recall]
    grid:
      - {models: [bert], methods: [class_weights, oversample, entity, bat, verb_random], amounts: [x1]}
    paper:
      bert/none/n0: [47.2, 11.7, 18.8]
      bert/entity/x1: [32.5, 11.7, 17.2]
      bert/bat/n0: [20.8, 17.7, 19.1]
      bert/verb_random/x1: [25.7, 16.4, 20.1]

  claims_best:
    dataset: claims_folds
    caption: >-
      roberta and deberta_posts tag whole posts, posts_both is their mean, and posts_best adds a bias for each class,
      which was chosen on these rows. The data is a subset of the task's posts, richer in claims.
    seeds: [1]
    columns: *claims_columns
    reference: roberta
    grid: [{models: [deberta_posts, posts_both, posts_best]}]

  pio_best:
    dataset: pio_folds
    caption: >-
      Each row adds one thing to the row above: a bias against O, the claim as context, DeBERTa beside RoBERTa,
      and distance_penalty. The penalty, and each row's bias, were chosen on these rows.
    seeds: [1]
    columns: [f1_population, f1_intervention, f1_outcome, precision, recall]
    reference: roberta_pio
    grid: [{models: [pio_biased, pio_context, pio_both, pio_best]}]
