# Bayesian ridge and lasso stacking (Section 3.5), on the first round of replication-chapter3's
# splits. Run that first, and its library's predictions are reused.
name: beyond-bayesian
kind: stacking
datasets: [public:abalone, public:artificial-characters, public:car-evaluation,
  public:cardiotocography, public:contraceptive, public:dermatology, public:dmft, public:flare,
  public:irish, public:king-rook-king, public:libras, public:marketing, public:new-thyroid,
  public:nursery, public:pendigits, public:reviewer, public:spectrometer, public:splice,
  public:student-evaluation, public:texture, public:theorem-proving, public:vertebral-column,
  public:volcanoes, public:wall-robot, public:wholesale, public:wine-quality-red]
fallback: [builtin:digits, builtin:wine, builtin:iris, builtin:diabetes, builtin:waveform,
  builtin:balance-scale, builtin:synthetic-control, builtin:led]
prepare:
  columns: plain
  min_class_rows: 21
  impute: after-split
  deduplicate: true    # so that no test row has a copy among the training rows
  drop_constant: true
  max_rows: 1500
  rows_per_class: 20
splits: {repeats: 1, copies: together}
library_from: ../replication-chapter3.yaml
combiners: [sg-ridge, sg-lasso, sg-bayes-ridge, sg-bayes-lasso]
ties: random
metrics: [accuracy, rectified_brier]
