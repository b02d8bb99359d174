package main

import (
	"fmt"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// conversionTest is the small request: two arms, and 4 × 1,000 draws with their summary.
func conversionTest() *pb.SampleRequest {
	target := client.Text("conversion")
	target.Data = map[string]*pb.Array{"trials": {Values: []float64{1000, 1000}}, "successes": {Values: []float64{100, 124}}}
	return &pb.SampleRequest{Target: target}
}

// regression is a logistic regression that makes up its own rows.
func regression(rows int) *pb.Target {
	return client.Model("regression", fmt.Sprintf(`
		data { for (i in 1:%[1]d) { x[i] ~ dnorm(0, 1); y[i] ~ dbern(ilogit(x[i])) } }
		model { a ~ dnorm(0, 1); b ~ dnorm(0, 1); for (i in 1:%[1]d) { y[i] ~ dbern(ilogit(a + b * x[i])) } }`, rows), nil)
}

// endless is a run until cancelled. The kinds range from all transport to all arithmetic.
func endless(kind int) *pb.SampleRequest {
	targets := []*pb.Target{client.Text("gamma(shape=3, rate=1)"), client.Text("banana"), conversionTest().Target, regression(2000)}
	return &pb.SampleRequest{Target: targets[kind%len(targets)], OpenEnded: true}
}
