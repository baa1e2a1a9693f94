# An organiser's benchmark. The rows are model-written, and the leaderboard is made up.
name: rewrites
source: rewrites
splits: {train: train.csv, dev: dev.csv}
columns: {id: id, text: source, reference: target}
tables: {board: board.csv}
leaderboard: {table: board, split: dev, scores: {BLEU: bleu}}
