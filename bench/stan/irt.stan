// The discriminations are non-centred.
data {
  int I, J;
  array[I, J] int y;
}
parameters {
  real mu_b;
  real<lower=0> sigma_a, sigma_b;
  vector[I] z, b;
  vector[J] theta;
}
transformed parameters {
  vector[I] a = exp(sigma_a * z);
}
model {
  mu_b ~ normal(0, 5);
  sigma_a ~ std_normal();
  sigma_b ~ normal(0, 3);
  z ~ std_normal();
  b ~ normal(mu_b, sigma_b);
  theta ~ std_normal();
  for (i in 1:I) y[i] ~ bernoulli_logit(a[i] * (theta - b[i]));
}
