# Reid (2010), Figure 3.2: sat-image under each ridge penalty, the same for all classes.
name: chapter3-ridge
kind: stacking
seed: 0
datasets: [thesis:sat-image]
fallback: [builtin:digits]
prepare: {columns: plain}
splits: {copies: apart}
library_from: chapter3.yaml
combiners: [select-best, sg-ridge]
ties: random
sweep:
  combiners.sg-ridge.params.penalty:
    [1.0e-8, 1.0e-7, 1.0e-6, 1.0e-5, 0.0001, 0.001, 0.01, 0.1, 1, 3, 10, 30, 100, 300, 1000, 3000,
     10000, 100000, 1000000, 10000000, 100000000, 1000000000]
