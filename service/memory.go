package service

import (
	"fmt"
	"sync"

	"github.com/hastings/hastings/sampler"
)

// memoryPool counts the bytes that all calls have reserved. Its lock guards their accounts too.
type memoryPool struct {
	sync.Mutex
	reserved int
}

// account counts the bytes that one call has reserved.
type account struct {
	service  *samplerService
	reserved int
}

// reserve takes bytes from the pool. It does not wait for them, as calls that
// each held some memory and waited for more could wait for ever.
func (a *account) reserve(bytes int) error {
	pool, limits := &a.service.memory, &a.service.limits
	pool.Lock()
	defer pool.Unlock()
	most, limit := limits.CallMiB, limitCallMemory
	if limits.TotalMiB < most {
		most, limit = limits.TotalMiB, limitTotalMemory
	}
	switch {
	case bytes > most<<20-a.reserved:
		return &sampler.LimitError{Limit: limit, Message: fmt.Sprintf(
			"the call needs at least %.0f MiB of memory, but may use %d MiB", 0.5+(float64(a.reserved)+float64(bytes))/(1<<20), most)}
	case bytes > limits.TotalMiB<<20-pool.reserved:
		return passing(limitTotalMemory, "other calls hold too much of the server's %d MiB of memory", limits.TotalMiB)
	}
	a.add(bytes)
	return nil
}

func (a *account) release(bytes int) {
	a.service.memory.Lock()
	defer a.service.memory.Unlock()
	a.add(-bytes)
}

func (a *account) close() {
	a.service.memory.Lock()
	defer a.service.memory.Unlock()
	a.add(-a.reserved)
}

func (a *account) add(bytes int) {
	a.reserved += bytes
	a.service.memory.reserved += bytes
	a.service.observer.Reserved(bytes)
}
