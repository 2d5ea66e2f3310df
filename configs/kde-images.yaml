# The claims of Santhanam et al. on features taken from images, with all their 10 to 100 classes.
# To keep it cheap: at most 900 rows, one split, and a search only for the Gaussian SVM, of 3 x 3.
# Plain kde is left out: its held-out scores take five more fits of each of 4,950 pairs.
name: kde-images
datasets:
  - thesis:leaf
  - thesis:leaves-margin
  - thesis:leaves-texture
  - thesis:mfeat-fourier
  - thesis:semeion
fallback: [builtin:digits]
prepare:
  columns: plain
  deduplicate: true
  drop_constant: true
  max_rows: 900
splits: {repeats: 1, copies: apart}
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
