# AlexandriaX 2026, Subtask 2: banking queries translated from one dialect into another.
# It shows spBLEU for copying the source, by target dialect, beside the published entries.
# It has not been run on the real files. The published values are from an audit by BLOMEGA of 24 September 2026.
# Put the test file, with its references, in data/. Correct its name and the two dialect names below if they differ.
name: alexandriax-2
source: data
splits: {test: test.csv}
columns: {text: Source sentence, reference: Target sentence, dialect: Target dialect}
spbleu: flores200
checks:
  unique_text: {per: [dialect]}
tables: {board: leaderboard.csv, alexis: alexis.csv}
leaderboard: {table: board, split: test, scores: {spBLEU: spbleu, chrF++: chrf++}, slice: dialect_mean}
claims:
  - {says: Test instances, where: overview paper, value: "3,574", figure: rows}
  - {says: Directed pairs, value: 30, sql: 'select count(distinct ("Source dialect", "Target dialect")) from rows'}
  - {says: Copying the source, where: Table 4, value: 12.81, figure: {name: copy.spbleu, slice: dialect_mean}}
  - says: Copying the source, by target dialect
    where: Table 8
    sql: >
      select dialect as item, alexis.copy as published, value as measured
      from alexis left join figures on name = 'copy.spbleu' and slice = dialect
  - {says: ALEXIS is below copying on two dialects, value: 2, sql: select count(*) from alexis where score < alexis.copy}
  - says: NAMAA is below the zero-shot baseline
    value: true
    sql: >
      select max(spBLEU) filter (team like 'NAMAA%') < max(spBLEU) filter (team like 'Gemma%') from board
