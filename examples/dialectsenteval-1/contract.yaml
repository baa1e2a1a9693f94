# DialectSentEval 2026, Subtask 1: the sentiment of hotel reviews, each rendered in several dialects.
# It shows labels that change between renderings, shifted rows, leakage by dialect and a dialect that is only in test.
# It has not been run on the real files. The published values are from an audit by BLOMEGA of 7 October 2026, which
# has the counts from the Lahja team's paper. Put the two files in data/.
name: dialectsenteval-1
source: data
splits:
  train: train.csv
  test: {files: test.csv, blind: true}
columns: {text: Sentence, label: Sentiment, dialect: dialect, group: ID}
labels: [positive, negative, neutral]
# The paper describes 3,000 sentences, balanced over five dialects.
dialects: {Darija: 600, Egyptian: 600, Jordanian: 600, Saudi: 600, Lebanese: 600}
tables: {board: leaderboard.csv}
leaderboard: {table: board, split: test, scores: {macro F1: macro_f1}, scale: 100}
claims:
  - {says: Sentences, where: overview paper, value: "3,000", sql: select count(*) from rows}
  - says: Dialects in train
    where: overview paper
    value: 5
    sql: select count(distinct dialect) from rows where _split = 'train'
  - {says: No review is on both sides, where: overview paper, value: 0, figure: {name: leakage.group, split: test}}
  - {says: Test sentences, value: 525, figure: {name: rows, split: test}}
  - {says: Egyptian test sentences in train, value: 58, figure: {name: leakage.exact, split: test, slice: Egyptian}}
  - says: Their share
    value: 55%
    sql: >
      select 100 * max(value) filter (name = 'leakage.exact') / max(value) filter (name = 'dialect_rows')
      from figures where split = 'test' and slice = 'Egyptian'
  - {says: Reviews whose label changes between dialects, value: 201, figure: group_label_conflicts}
  - says: Their share
    value: 53.5%
    sql: >
      select 100 * avg((labels > 1)::integer)
      from (select count(distinct Sentiment) as labels from rows where _split = 'train' group by ID)
  - {says: Positive training labels, value: 38%, figure: {name: majority.accuracy, split: train}}
  - {says: Always guessing positive, value: 0.18, scale: 100, figure: {name: majority.macro_f1, split: train}}
  - says: The winner's lead, in percent of the second score
    where: overview paper
    value: 4.57%
    severity: warn
    sql: select 100 * (max(f1) / max(f1) filter (team = 'rank 2') - 1) from (select team, "macro F1"::double as f1 from board)
