# Model-written rows in the layout of the AlexandriaX error-span task.
name: demo-error-spans
source: error_spans
splits: {train: train.jsonl, dev: dev.jsonl}
columns: {id: id, text: source, output: model_prediction, dialect: direction}
dialects: [ENG_EGY, ENG_MAU, ENG_MOR, ENG_PAL, ENG_UAE]
spans: {column: LQM_prediction_tagged_errors, taxonomy: lqm}
tables: {board: error_spans_board.csv}
leaderboard: {table: board, split: dev, scores: {Overall: overall}}
notes: [The rows and their labels are model-written; the faults were planted; the leaderboard is made up.]
