# AlexandriaX 2026, Subtask 1: English dialogues translated into 13 varieties of Arabic.
# It shows `unnest` on conversations, dialects that are only in test, and the share of references with Latin words.
# It has not been run on the real files. The published values are from an audit by BLOMEGA of 24 September 2026.
name: alexandriax-1
source: hf://datasets/UBC-NLP/alexandria
splits:
  train: {files: "*/train-*.parquet", unnest: &turns [english_conversation, dialectal_conversation]}
  dev: {files: "*/dev-*.parquet", unnest: *turns}
  test: {files: "*/test-*.parquet", unnest: *turns}
columns:
  id: [country, conv_id, english_conversation.turn_order]
  text: english_conversation.text
  reference: dialectal_conversation.text
  dialect: country
dialects: [EG, JO, LB, LY, MA, MR, OM, PS, SA, SD, SY, TN, YE]
spbleu: flores200
checks:
  # Short turns such as a greeting recur by nature, and each country translates its own copy.
  unique_text: {per: [dialect], severity: warn}
  leakage: {per: [dialect], max_share: 1}
  licence: {allow: [cc-by-nc-4.0]}
tables: {board: leaderboard.csv}
leaderboard: {table: board, split: test, scored_on: blind test, scores: {spBLEU: spbleu}, slice: dialect_mean}
claims:
  - {says: 13 varieties, where: overview paper, value: 13, sql: select count(distinct country) from rows}
  - {says: 11 have training data, value: 11, sql: select count(distinct country) from rows where _split = 'train'}
  - {says: Tunisian training turns, value: "2,034", figure: {name: dialect_rows, split: train, slice: TN}}
  - {says: Palestinian training turns, value: "14,933", figure: {name: dialect_rows, split: train, slice: PS}}
  - {says: Libyan turns in the public test, value: "1,109", figure: {name: dialect_rows, split: test, slice: LY}}
  - {says: Sudanese turns in the public test, value: "1,106", figure: {name: dialect_rows, split: test, slice: SD}}
  - {says: Syrian references with a Latin word, value: 0.4%, figure: {name: latin_share, split: test, slice: SY}}
  - {says: Tunisian references with a Latin word, value: 45.8%, figure: {name: latin_share, split: test, slice: TN}}
  - {says: Moroccan references with a Latin word, value: 29.1%, figure: {name: latin_share, split: test, slice: MA}}
  - {says: Lebanese references with a Latin word, value: 19.7%, figure: {name: latin_share, split: test, slice: LB}}
  - says: Test turns that are in the same country's training split
    at_most: 5
    sql: >
      select country as item, count(*) filter ((country, "english_conversation.text") in (
        select country, "english_conversation.text" from rows where _split = 'train'
      )) as measured
      from rows where _split = 'test' group by country order by country
  - says: Alkhder alone is below the baseline
    value: Alkhder
    sql: select string_agg(team, ', ') from board where spBLEU < (select spBLEU from board where team like '%baseline')
