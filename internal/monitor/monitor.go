// Package monitor shows a server's metrics and profiles over HTTP. Only
// hastings-server imports it, as its libraries slow a program's start.
package monitor

import (
	"net/http"
	"net/http/pprof"
	"strings"
	"time"

	grpcprom "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc"

	"github.com/hastings/hastings/service"
)

// Metrics is a [service.Observer] that Prometheus can scrape.
type Metrics struct {
	registry  *prometheus.Registry
	intercept grpc.StreamServerInterceptor

	calls, reserved         prometheus.Gauge
	draws, values, computed prometheus.Counter
	queued                  prometheus.Histogram
	refused                 *prometheus.CounterVec
}

// NewMetrics returns metrics of calls, draws, cores and memory, and those of the process.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	calls := grpcprom.NewServerMetrics(grpcprom.WithServerHandlingTimeHistogram(
		grpcprom.WithHistogramBuckets(prometheus.ExponentialBuckets(0.001, 4, 11))))
	registry.MustRegister(calls, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("hastings_", registry))
	return &Metrics{
		registry:  registry,
		intercept: calls.StreamServerInterceptor(),
		calls:     add.NewGauge(prometheus.GaugeOpts{Name: "calls", Help: "Calls under way."}),
		reserved:  add.NewGauge(prometheus.GaugeOpts{Name: "memory_reserved_bytes", Help: "Memory that calls have reserved."}),
		draws:     add.NewCounter(prometheus.CounterOpts{Name: "draws_total", Help: "Draws sent."}),
		values:    add.NewCounter(prometheus.CounterOpts{Name: "values_total", Help: "Values in the draws sent."}),
		computed:  add.NewCounter(prometheus.CounterOpts{Name: "core_seconds_total", Help: "Time that calls have had on cores."}),
		queued: add.NewHistogram(prometheus.HistogramOpts{
			Name: "queue_seconds", Help: "The wait for one turn on a core.", Buckets: prometheus.ExponentialBuckets(0.0001, 4, 9),
		}),
		refused: add.NewCounterVec(prometheus.CounterOpts{Name: "refusals_total", Help: "Calls ended by a limit."}, []string{"limit"}),
	}
}

// Intercept counts and times a call.
func (m *Metrics) Intercept(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	m.calls.Inc()
	defer m.calls.Dec()
	return m.intercept(server, stream, info, handle)
}

// Sent counts draws and their values.
func (m *Metrics) Sent(draws, values int) {
	m.draws.Add(float64(draws))
	m.values.Add(float64(values))
}

// Queued records a wait for a core.
func (m *Metrics) Queued(wait time.Duration) { m.queued.Observe(wait.Seconds()) }

// Computed counts time on cores.
func (m *Metrics) Computed(work time.Duration) { m.computed.Add(work.Seconds()) }

// Reserved follows the memory that calls have reserved.
func (m *Metrics) Reserved(bytes int) { m.reserved.Add(float64(bytes)) }

// Refused counts a call that a limit ended.
func (m *Metrics) Refused(limit string) { m.refused.WithLabelValues(limit).Inc() }

// Handler serves /metrics to the callers that the server itself would admit.
func (m *Metrics) Handler(security service.Security) http.Handler {
	scrape := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if err := security.Admit(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.TLS); err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		scrape.ServeHTTP(w, r)
	})
	return mux
}

// Profiles serves /debug/pprof/.
func Profiles() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return mux
}
