# Error ratings, and what a paper might say of them. The rows and ratings are model-written, and the claims made up.
name: ratings
source: ratings.tsv
splits: {test: ratings.tsv}
columns: {id: id, text: source, output: target, system: system, rater: rater}
spans: {layout: inline, taxonomy: lqm}
claims:
  - {says: Errors that were marked, where: Section 3, value: 6, figure: errors}
  - {says: System B's LQM score, where: Table 1, value: 97.5, figure: {name: lqm_score, slice: B}}
