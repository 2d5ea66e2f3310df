# Must a search optimise the metric that is reported (Section 4.5.1)? On the replication's 39
# families.
name: beyond-search-metric
datasets: [public:abalone, public:artificial-characters, public:audiology, public:car-evaluation,
  public:cardiotocography, public:cnae-9, public:contraceptive, public:dermatology, public:dmft,
  public:flags, public:flare, public:grub-damage, public:iris, public:irish, public:king-rook-king,
  public:libras, public:marketing, public:micro-mass, public:new-thyroid, public:nursery,
  public:pendigits, public:primary-tumor, public:reviewer, public:robot-failure, public:seeds,
  public:semeion, public:soybean, public:spectrometer, public:splice, public:student-evaluation,
  public:teaching-assistant, public:texture, public:theorem-proving, public:vertebral-column,
  public:volcanoes, public:wall-robot, public:wholesale, public:wine, public:wine-quality-red]
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare:
  columns: auto
  min_class_rows: 21
  impute: after-split
  deduplicate: true    # so that no test row has a copy among the training rows
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 3, copies: together}
learners:
  svm:
    kind: svm
    search:
      C: [1, 8, 64, 512]
      gamma: [0.001953125, 0.0078125, 0.03125, 0.125, 0.5]
reductions: [wlw]
selection: [shared, independent]
metrics: [accuracy, rectified_brier, balanced_accuracy, macro_f1]
sweep: {search_metric: [accuracy, rectified_brier, balanced_accuracy, macro_f1]}
