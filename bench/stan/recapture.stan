// The states are summed out, and the histories reduced to counts by year.
data {
  int N, years;
  array[N] int first;
  array[N, years] int y;
}
transformed data {
  vector[years - 1] survived = rep_vector(0, years - 1);
  vector[years] last_seen = rep_vector(0, years);
  real caught = 0;
  for (i in 1:N) {
    int last = first[i];
    for (t in first[i] + 1:years) if (y[i, t]) last = t;
    for (t in first[i] + 1:last) {
      survived[t - 1] += 1;
      caught += y[i, t];
    }
    last_seen[last] += 1;
  }
  real missed = sum(survived) - caught;
}
parameters {
  vector<lower=0, upper=1>[years - 1] phi;
  real<lower=0, upper=1> p;
}
model {
  vector[years] never_again;
  never_again[years] = 1;
  for (back in 1:years - 1) {
    int t = years - back;
    never_again[t] = 1 - phi[t] + phi[t] * (1 - p) * never_again[t + 1];
  }
  target += dot_product(survived, log(phi)) + dot_product(last_seen, log(never_again));
  target += caught * log(p) + missed * log1m(p);
}
