# DialectSentEval 2026, Subtask 2: rewrite a sentence to the opposite sentiment.
# It shows copying as a floor, test sentences that are in train, a missing dialect column, a test file that withholds
# an input, and a scorer that agrees with nearly every reference.
# It has not been run on the real files. The published values are from an audit by BLOMEGA of 7 October 2026.
# Put the three workbooks in data/. The judge needs the extra `models`.
name: dialectsenteval-2
source: data
splits:
  train: SentimentSwapSharedTaskTrain.xlsx
  dev: SentimentSwapSharedTaskVal.xlsx
  test: {files: SentimentSwapSharedTaskTest.xlsx, blind: true}
columns: {id: id, text: source, reference: target, label: source_polarity, dialect: dialect}
labels: [Positive, Negative]
target_label: {Positive: Negative, Negative: Positive}
dialects: {Gulf: 5893, Levantine: 1655, Egyptian: 1561, Maghrebi: 538}
classifiers:
  judge: {model: CAMeL-Lab/bert-base-arabic-camelbert-da-sentiment, revision: b0df630}
  probe: {model: char-ngram}
checks:
  licence: {allow: [apache-2.0, mit, cc-by-4.0, cc-by-sa-4.0]}
tables: {board: leaderboard.csv, dialects: dialects.csv}
leaderboard: {table: board, split: test, scores: {style: style_accuracy, BLEU: bleu, chrF: chrf}, scale: 100}
claims:
  - {says: Training pairs, where: overview paper, value: "6,752", figure: {name: rows, split: train}}
  - {says: Development pairs, where: overview paper, value: 964, figure: {name: rows, split: dev}}
  - {says: Test sentences, where: overview paper, value: "1,931", figure: {name: rows, split: test}}
  - {says: The dialects add up, where: overview paper, value: "9,647", sql: select sum(pairs) from dialects}
  - says: Each dialect's share
    where: overview paper
    sql: select dialect as item, share as published, 100 * pairs / sum(pairs) over () as measured from dialects
  - says: Test rows that give their polarity
    where: overview paper
    value: "1,931"
    sql: select count(source_polarity) from rows where _split = 'test'
  - {says: Test sources in train or dev, value: 461, figure: {name: leakage.normalized, split: test}}
  - {says: The same byte for byte, value: 440, figure: {name: leakage.exact, split: test}}
  - {says: Development sources in train byte for byte, value: 197, figure: {name: leakage.exact, split: dev}}
  - {says: BLEU of copying, value: 45.13, figure: {name: copy.bleu, split: dev}}
  - {says: chrF of copying, value: 65.03, figure: {name: copy.chrf, split: dev}}
  - {says: Style accuracy of copying, value: 0.222, scale: 100, figure: {name: copy.style_accuracy, split: dev}}
  - {says: BLEU of the references against the input, value: 45.13, figure: {name: reference_to_input.bleu, split: dev}}
  - {says: chrF of the references against the input, value: 65.16, figure: {name: reference_to_input.chrf, split: dev}}
  - {says: The scorer on training references, value: 99.99%, figure: {name: judge.reference_agreement, split: train}}
  - {says: The scorer on development references, value: 100%, figure: {name: judge.reference_agreement, split: dev}}
  - {says: The scorer on training sources, value: 68.4%, figure: {name: judge.text_agreement, split: train}}
  - {says: The scorer on development sources, value: 68.8%, figure: {name: judge.text_agreement, split: dev}}
  - {says: Training sources that it calls neutral, value: 641, figure: {name: judge.other_class, split: train}}
  - says: Median words in a source
    value: 10
    sql: select median(len(regexp_extract_all(source, '\S+'))) from rows where _split = 'dev'
  - says: The start of the test workbook's SHA-256
    value: fd7c000f
    severity: warn
    sql: select left(sha256, 8) from _files where name like '%Test.xlsx'
  # These rest on a rule for ties that we had to assume, or on another probe than ours.
  - {says: BLEU of looking up, value: 56.39, figure: {name: lookup.bleu, split: dev}, severity: warn}
  - {says: chrF of looking up, value: 71.77, figure: {name: lookup.chrf, split: dev}, severity: warn}
  - {says: A probe's accuracy, value: 92.6%, figure: {name: probe.accuracy, split: dev}, severity: warn}
  - {says: On unleaked rows, value: 90.7%, figure: {name: probe.accuracy, split: dev, slice: unleaked}, severity: warn}
  # leaderboard.csv has only the entries that the audit quotes. Turn these on once it has all 15.
  - says: Entries below copying on BLEU
    value: 7
    figure: {name: leaderboard.below, split: dev, slice: copy.bleu}
    severity: "off"
  - says: Entries below copying on chrF
    value: 5
    figure: {name: leaderboard.below, split: dev, slice: copy.chrf}
    severity: "off"
