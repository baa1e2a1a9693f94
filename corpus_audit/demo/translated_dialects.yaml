# Model-written rows in the layout of a bought translation: English sentences, each ordered in three dialects.
name: demo-translated-dialects
source: translated_dialects
splits: {delivery: delivery.csv}
columns: {id: id, text: source, reference: target, dialect: dialect}
languages: {text: en, reference: ar}
dialects: {Egyptian: 24, Levantine: 24, Moroccan: 24}
glossary: translated_dialects_glossary.csv
checks:
  unique_text: {per: [dialect]}
notes: [The rows are model-written; the faults were planted.]
