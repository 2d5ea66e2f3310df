# Reid (2010), Figures 3.3 and 3.4 and Table 3.3: sat-image under each elastic-net penalty.
name: chapter3-elastic-net
kind: stacking
seed: 0
datasets: [thesis:sat-image]
fallback: [builtin:digits]
prepare: {columns: plain}
splits: {copies: apart}
library_from: chapter3.yaml
combiners: [select-best, sg-elastic-net]
ties: random
sweep:
  combiners.sg-elastic-net.params.alpha: [0.05, 0.5, 0.95, 1]  # 1 is the lasso
  combiners.sg-elastic-net.params.penalty:
    [1.0e-5, 0.0001, 0.0003, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 1, 2,
     5, 10]
