# AlexandriaX 2026, Subtask 3: error spans in English-to-dialect translations.
# It shows span offsets that miss their text, and a guess with no model that lands among the ranked systems.
# It has not been run on the real files. The published values are from an audit by BLOMEGA of 24 September 2026.
name: alexandriax-3
source: hf://datasets/UBC-NLP/AlexandriaX_Subtask_3
splits:
  train: train.jsonl
  dev: dev.jsonl
  test: {files: "*.jsonl", source: "hf://datasets/UBC-NLP/AlexandriaX_Subtask_3_Test", blind: true, private: false}
columns: {id: id, text: source, output: model_prediction, dialect: direction}
dialects: [ENG_EGY, ENG_MAU, ENG_MOR, ENG_PAL, ENG_UAE]
spans: {column: LQM_prediction_tagged_errors, taxonomy: lqm}
checks:
  # An id names an English source, which several systems translated.
  unique_ids: {severity: warn}
tables: {board: leaderboard.csv}
leaderboard:
  {table: board, split: test, scores: {Overall: overall, Overlap F1: overlap_f1, Exact F1: exact_f1}, scale: 1}
claims:
  - {says: Training rows, where: overview paper, value: "1,125", figure: {name: rows, split: train}}
  - {says: Development rows, where: overview paper, value: 138, figure: {name: rows, split: dev}}
  - {says: Test rows, where: overview paper, value: 145, figure: {name: rows, split: test}}
  - {says: Training spans, value: "1,997", figure: {name: spans, split: train}}
  - {says: Development spans, value: 243, figure: {name: spans, split: dev}}
  - {says: Training spans that miss their text, value: 494, figure: {name: offset_mismatches, split: train}}
  - {says: Development spans that miss their text, value: 50, figure: {name: offset_mismatches, split: dev}}
  - {says: Sociolinguistic spans in dev, value: 141, figure: {name: errors.sociolinguistics, split: dev}}
  - {says: Their share, value: 58.0%, figure: {name: error_share.sociolinguistics, split: dev}}
  - {says: Graphetic spans in train, value: 2, figure: {name: errors.graphetics, split: train}}
  - {says: The whole output as one error, value: 36.87, figure: {name: whole_output.overall, split: dev}}
  - {says: The same on train, value: 36.44, figure: {name: whole_output.overall, split: train}}
  - {says: Its overlap F1, value: 34.37, figure: {name: whole_output.overlap_f1, split: dev}}
  - {says: Its class F1, value: 39.37, figure: {name: whole_output.class_f1, split: dev}}
  - {says: Its true macro F1, value: 10.75, figure: {name: whole_output.class_macro_f1, split: dev}}
  - {says: Its exact F1, value: 0.52, figure: {name: whole_output.exact_f1, split: dev}}
  # These three rest on rules for ties and repeats that we had to assume.
  - {says: Every word as an error, value: 23.47, figure: {name: every_word.overall, split: dev}, severity: warn}
  - {says: A sibling's spans, value: 11.24, figure: {name: sibling.overall, split: dev}, severity: warn}
  - {says: The gold marked tightly, value: 76.54, figure: {name: tight.exact_f1, split: dev}, severity: warn}
  - says: Characters in a development output
    value: 86.1
    sql: select avg(length(model_prediction)) from rows where _split = 'dev'
  - says: Training spans whose offsets take in one character too many
    value: 489
    sql: >
      select count(*) from (
        select unnest(from_json(LQM_prediction_tagged_errors, '[{"text": "text", "start": "int", "end": "int"}]')) as span
        from rows where _split = 'train'
      ) where span."end" - span.start = length(span.text) + 1
  - says: Test rows with the id, source and direction of a training row
    value: 78
    sql: >
      select count(*) from rows where _split = 'test'
      and (id, source, direction) in (select id, source, direction from rows where _split = 'train')
  - says: Test outputs that are in train
    value: 2
    sql: >
      select count(*) from rows where _split = 'test'
      and model_prediction in (select model_prediction from rows where _split = 'train')
  - says: The overall score is the mean of overlap and class F1, and not of exact and class F1 as the task's page says
    where: leaderboard
    sql: select Overall as published, ("Overlap F1" + "Class F1") / 2 as measured from board where team = 'Thakaa'
