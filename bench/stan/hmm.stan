// The states are summed out by the forward algorithm, written out for two states.
data {
  int N;
  vector[N] y;
}
parameters {
  ordered[2] mu;
  real<lower=0, upper=10> sigma;
  vector<lower=0, upper=1>[2] stay;
}
model {
  real scale = -0.5 / square(sigma);
  vector[N] log_first = scale * square(y - mu[1]);
  vector[N] odds = exp(scale * square(y - mu[2]) - log_first);
  real leave = 1 - stay[1];
  real memory = stay[2] - leave;
  real second = 0.5;
  vector[N] total;
  for (t in 1:N) {
    real joint = second * odds[t];
    total[t] = 1 - second + joint;
    second = leave + memory * joint / total[t];
  }
  target += sum(log_first) + sum(log(total)) - N * log(sigma);
  mu ~ normal(0, 5);
}
generated quantities {
  matrix[2, 2] P = [[stay[1], 1 - stay[1]], [1 - stay[2], stay[2]]];
}
