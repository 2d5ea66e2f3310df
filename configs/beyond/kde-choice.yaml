# The forms of kde-tuned, whose defaults are the form with the best mean accuracy here.
# The sets are the 1st, 3rd, 5th... of the 19 available in kde.yaml. kde-tables.yaml has the others.
name: beyond-kde-choice
datasets:
  - thesis:anneal
  - thesis:authorship
  - thesis:cars
  - thesis:ecoli
  - thesis:halloffame
  - {path: thesis:letter, prepare: {max_classes: 18, subsample_rows: 204}}
  - thesis:optdigits
  - thesis:segment
  - thesis:vehicle
  - thesis:waveform
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare:
  columns: plain
  min_class_rows: 21
  deduplicate: true
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 3, copies: apart}
search_ties: first
learners:
  linear-svm: {kind: svm, params: {standardize: true, kernel: linear}, calibration: as-needed}
  logistic: {kind: logistic, params: {standardize: true}}
  bayes: {kind: sklearn.naive_bayes.GaussianNB}
  j48: {kind: c45}
  rf: {kind: forest}
  svm:
    kind: svm
    params: {standardize: true}
    calibration: as-needed
    search: {C: [1, 8, 64], gamma: [0.001953125, 0.015625, 0.125]}
reductions:
  - vpc
  - kde
  - {name: in-sample, kind: kde-tuned, params: {scores: in-sample, per_class: false, variance: 1}}
  - {name: in-sample-pca, kind: kde-tuned, params: {scores: in-sample, per_class: false, variance: 0.95}}
  - {name: in-sample-per-class, kind: kde-tuned, params: {scores: in-sample, per_class: true, variance: 1}}
  - {name: in-sample-per-class-pca, kind: kde-tuned, params: {scores: in-sample, per_class: true, variance: 0.95}}
  - {name: held-out, kind: kde-tuned, params: {scores: held-out, per_class: false, variance: 1}}
  - {name: held-out-pca, kind: kde-tuned, params: {scores: held-out, per_class: false, variance: 0.95}}
  - {name: held-out-per-class, kind: kde-tuned, params: {scores: held-out, per_class: true, variance: 1}}
  - {name: held-out-per-class-pca, kind: kde-tuned, params: {scores: held-out, per_class: true, variance: 0.95}}
selection: [shared-sub]
ties: random
