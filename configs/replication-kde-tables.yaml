# kde-tables.yaml on the fresh sets that are not made from images. No claim reads plain kde, so it
# is left out.
name: replication-kde-tables
datasets: [public:abalone, public:artificial-characters, public:audiology, public:car-evaluation,
  public:cardiotocography, public:cnae-9, public:contraceptive, public:dermatology, public:dmft,
  public:flags, public:flare, public:grub-damage, public:iris, public:irish, public:king-rook-king,
  public:marketing, public:micro-mass, public:new-thyroid, public:nursery, public:pendigits,
  public:primary-tumor, public:reviewer, public:robot-failure, public:seeds, public:soybean,
  public:spectrometer, public:splice, public:student-evaluation, public:teaching-assistant,
  public:theorem-proving, public:vertebral-column, public:volcanoes, public:wall-robot,
  public:wholesale, public:wine, public:wine-quality-red]
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare:
  columns: plain
  min_class_rows: 21
  impute: after-split
  deduplicate: true    # so that no test row has a copy among the training rows
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 2, copies: together}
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
reductions: [kde-tuned, vpc, nest, dcs, drcw]
selection: [shared-sub]    # judges the binary models alone, so all reductions get the same ones
ties: random
metrics: [accuracy]
