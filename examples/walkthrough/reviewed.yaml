# The buyer's order, with a reviewed sample of the second delivery. The verdicts in reviewed.csv are model-written.
name: reviews
source: delivery-2
splits: {train: train.csv, test: test.csv}
columns: {id: id, text: text, label: label, dialect: dialect}
labels: [positive, negative]
dialects: {Egyptian: 3, Gulf: 3, Levantine: 3}
review: {sheets: reviewed.csv, max_error: 5}
