# Model-written rows in the layout of the DialectSentEval sentiment-swap task.
name: demo-sentiment-swap
source: sentiment_swap
splits:
  train: train.xlsx
  val: val.xlsx
  test: {files: test.xlsx, blind: true}
columns: {id: id, text: source, reference: target, label: source_polarity, dialect: dialect}
labels: [Positive, Negative]
target_label: {Positive: Negative, Negative: Positive}
submissions: {system: {split: val, files: sentiment_swap_system.csv, column: style}}
notes: [The rows and their labels are model-written; the faults were planted.]
