// Non-centred.
data {
  int I;
  array[I] int n, N;
  vector[I] x1, x2;
}
transformed data {
  matrix[I, 4] X = [rep_row_vector(1, I), x1', x2', (x1 .* x2)']';
}
parameters {
  vector[4] a;
  real<lower=0, upper=10> sigma;
  vector[I] z;
}
transformed parameters {
  vector[I] plate = sigma * z;
}
model {
  a ~ normal(0, 10);
  z ~ std_normal();
  n ~ binomial_logit(N, X * a + plate);
}
