// Command service is a web service that judges conversion tests by calling Hastings.
//
//	go run . -hastings 127.0.0.1:50051 -listen 127.0.0.1:8080
//	curl -d '{"trials": [1000, 1000], "successes": [100, 124]}' 127.0.0.1:8080/judge
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"net"
	"net/http"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hastings/hastings/client"
	pb "github.com/hastings/hastings/gen/hastings/v1"
)

// test has an element for each arm.
type test struct {
	Trials    []float64 `json:"trials"`
	Successes []float64 `json:"successes"`
}

type verdict struct {
	// Best is the probability that each arm is the best.
	Best        []float64 `json:"best"`
	Trustworthy bool      `json:"trustworthy"`
}

// judge asks only for statistics, so no draws cross the network.
func judge(ctx context.Context, hastings *client.Client, t test) (verdict, error) {
	target := client.Text("conversion")
	target.Data = map[string]*pb.Array{"trials": {Values: t.Trials}, "successes": {Values: t.Successes}}
	run, err := hastings.Collect(ctx, &pb.SampleRequest{Target: target, Summaries: []string{"best"}, Draws: new(uint32(10_000))})
	if err != nil {
		return verdict{}, err
	}
	v := verdict{Trustworthy: run.Summary.Trustworthy}
	for _, arm := range run.Summary.Values {
		v.Best = append(v.Best, arm.Mean)
	}
	return v, nil
}

func handler(hastings *client.Client) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var t test
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 4096)).Decode(&t); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		// The chains stop at this deadline, or when the caller hangs up.
		ctx, cancel := context.WithTimeout(r.Context(), 10*time.Second)
		defer cancel()
		v, err := judge(ctx, hastings, t)
		switch status.Code(err) {
		case codes.OK:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(v) // fails only if the caller has gone
		case codes.InvalidArgument:
			http.Error(w, status.Convert(err).Message(), http.StatusBadRequest)
		default:
			log.Print(err)
			http.Error(w, "the test could not be judged", http.StatusBadGateway)
		}
	}
}

func main() {
	address := flag.String("hastings", "127.0.0.1:50051", "the address of a hastings-server")
	listen := flag.String("listen", "127.0.0.1:8080", "the address to serve on")
	flag.Parse()

	// One connection serves all requests, and mends itself.
	conn, err := client.Dial(*address)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("listening address=%s", listener.Addr())
	http.Handle("POST /judge", handler(client.New(conn)))
	log.Fatal((&http.Server{ReadTimeout: 10 * time.Second}).Serve(listener))
}
