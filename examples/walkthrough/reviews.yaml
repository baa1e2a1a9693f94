# What a buyer has ordered. The rows and their labels are model-written.
name: reviews
source: delivery-1
splits: {train: train.csv, test: test.csv}
columns: {id: id, text: text, label: label, dialect: dialect}
labels: [positive, negative]
dialects: {Egyptian: 3, Gulf: 3, Levantine: 3}
waivers: waivers.csv
