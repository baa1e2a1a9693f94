# Model-written rows in the layout of the DialectSentEval sentiment task. The renderings of one review share an ID.
name: demo-hotel-reviews
source: hotel_reviews
splits:
  train: train.csv
  test: {files: test.csv, blind: true}
columns: {text: Sentence, label: Sentiment, dialect: dialect, group: ID}
labels: [positive, negative, neutral]
dialects: {Darija: 8, Egyptian: 8, Jordanian: 8, Saudi: 8, Lebanese: 8}
notes: [The rows and their labels are model-written; the faults were planted.]
