package gate

import (
	"iter"
	"maps"
	"os"
	"os/signal"
	"reflect"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// Go's runtime comes first in a program, and the linker drops the parts that nothing
// uses. Were those not the same in each tool, every address after them would differ,
// and a download would be larger by some 4%; see termlings-packaging(7).
//
//lint:ignore U1000 it is there for the linker
var linked any

func init() { linked = usePartsOfRuntime }

// usePartsOfRuntime is never called. It names what only some of the tools use.
func usePartsOfRuntime(file *os.File, signals chan os.Signal, byByte map[byte]int, byRune map[rune]int, byInt map[int]int, word string) []any {
	delete(byByte, 0)
	delete(byRune, 0)
	delete(byInt, 0)
	clear(byInt)
	for range byInt {
		defer file.Close()
	}
	_, isOpen := <-signals
	return []any{
		isOpen, []byte(word + word + word), []byte(word + word + word + word + word),
		iter.Pull[int], maps.Clone(byInt), os.Getpagesize, reflect.TypeAssert[error], strconv.FormatUint,
		runtime.Goexit, runtime.KeepAlive, runtime.LockOSThread, runtime.UnlockOSThread,
		signal.Notify, signal.Stop, (*os.File).SetDeadline, (*time.Timer).Reset, (*atomic.Value).Store,
		(*sync.WaitGroup).Add, (*sync.WaitGroup).Wait, (*sync.Cond).Broadcast, (*sync.Cond).Signal, (*sync.Cond).Wait,
	}
}
