# chapter5-forest-size.yaml on the fresh sets, with fewer splits to save time.
name: replication-forest-size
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
  columns: plain
  min_class_rows: 21
  impute: after-split
  deduplicate: true    # so that no test row has a copy among the training rows
  drop_constant: true
  max_rows: 450
  rows_per_class: 20
splits: {repeats: 4, copies: together}
learners:
  rf: {kind: forest}
reductions:
  - multi
  - vpc
  - {kind: ht, params: {tolerance: 0.001}}    # stops where Weka's does
  - wlw
  - ppc
ties: random
metrics: [accuracy]
sweep:
  learners.rf.params.n_estimators: [10, 50, 100, 200, 500, 1000]
