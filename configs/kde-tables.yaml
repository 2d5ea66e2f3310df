# The claims of Santhanam et al. on tables that played no part in beyond/kde-choice.yaml.
# To keep it cheap: at most 450 rows, two splits, and a search only for the Gaussian SVM, of 3 x 3.
name: kde-tables
datasets:
  # The 2nd, 4th, 6th... of the 19 available sets of kde.yaml.
  - thesis:arrhythmia
  - thesis:autos
  - thesis:collins
  - thesis:eucalyptus
  - thesis:hypothyroid
  - thesis:mfeat-morphological
  - thesis:page-blocks
  - thesis:synthetic-control
  - thesis:vowel
  # Sets that the thesis did not use. They keep every class that can fill five folds.
  - {path: thesis:abalone, prepare: &small-classes {min_class_rows: 9, rows_per_class: 9}}
  - {path: thesis:car-evaluation, prepare: *small-classes}
  - {path: thesis:cnae-9, prepare: *small-classes}
  - {path: thesis:dermatology, prepare: *small-classes}
  - {path: thesis:micro-mass, prepare: *small-classes}
  - {path: thesis:seeds, prepare: *small-classes}
  - {path: thesis:soybean, prepare: *small-classes}
  - {path: thesis:theorem-proving, prepare: *small-classes}
  - {path: thesis:wall-robot, prepare: *small-classes}
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare:
  columns: plain
  min_class_rows: 21
  deduplicate: true
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 2, copies: apart}
search_ties: first
learners:    # the SVMs and logistic regression standardise their columns
  linear-svm: {kind: svm, params: {standardize: true, kernel: linear}, calibration: as-needed}
  logistic: {kind: logistic, params: {standardize: true}}
  bayes: {kind: sklearn.naive_bayes.GaussianNB}
  j48: {kind: c45}
  rf: {kind: forest}
  svm:
    kind: svm
    params: {standardize: true}
    calibration: as-needed    # votes read the margins; dcs and drcw get Platt's probabilities
    search: {C: [1, 8, 64], gamma: [0.001953125, 0.015625, 0.125]}
reductions: [kde-tuned, kde, vpc, nest, dcs, drcw]
selection: [shared-sub]    # judges the binary models alone, so all reductions get the same ones
ties: random
metrics: [accuracy]
