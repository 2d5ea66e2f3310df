# chapter5-learning-curves.yaml on the fresh sets of over 1,000 rows, at the three sizes that its
# claim reads.
name: replication-learning-curves
datasets: [public:abalone, public:artificial-characters, public:car-evaluation,
  public:cardiotocography, public:cnae-9, public:contraceptive, public:king-rook-king,
  public:nursery, public:pendigits, public:semeion, public:splice, public:student-evaluation,
  public:texture, public:theorem-proving, public:volcanoes, public:wall-robot,
  public:wine-quality-red]
fallback: [builtin:digits, builtin:waveform, builtin:led]
prepare:
  columns: plain
  min_class_rows: 21
  impute: after-split
  deduplicate: true    # so that no test row has a copy among the training rows
  drop_constant: true
  rows_per_class: 20
splits: {repeats: 10, copies: together}
learners:
  rf: {kind: forest, params: {n_estimators: 100}}
reductions:
  - multi
  - vpc
  - {kind: ht, params: {tolerance: 0.001}}    # stops where Weka's does
  - wlw
  - ppc
ties: random
metrics: [accuracy]
sweep:
  prepare.max_rows: [450, 570, 900]
