package service

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"termlings/lib/sys/cli"
)

// Number writes n, of which the last decimals digits are a fraction, with commas
// between thousands.
func Number(n int64, decimals int) string {
	digits, negative := strings.CutPrefix(strconv.FormatInt(n, 10), "-")
	digits = strings.Repeat("0", max(decimals+1-len(digits), 0)) + digits
	whole, fraction := digits[:len(digits)-decimals], digits[len(digits)-decimals:]
	for i := len(whole) - 3; i > 0; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	if decimals > 0 {
		whole += "." + fraction
	}
	if negative {
		return "-" + whole
	}
	return whole
}

// Change returns the cell that compares a figure with the previous window's.
func Change(current, previous float64) cli.Styled {
	switch {
	case current == previous:
		return cli.Right("0%")
	case previous == 0:
		return cli.Right("from 0")
	}
	return cli.Right(fmt.Sprintf("%+.1f%%", (current-previous)/math.Abs(previous)*100))
}

// Sparkline draws values from zero up, in at most 31 cells. Where there are more,
// a cell is the mean of several.
func Sparkline(values []float64) string {
	const most, bars = 31, "▁▂▃▄▅▆▇█"
	if len(values) < 2 {
		return ""
	}
	var means []float64
	for group := range slices.Chunk(values, (len(values)+most-1)/most) {
		var sum float64
		for _, value := range group {
			sum += value
		}
		means = append(means, sum/float64(len(group)))
	}
	low := min(slices.Min(means), 0)
	high := slices.Max(means)
	line := make([]rune, len(means))
	for i, mean := range means {
		line[i] = []rune(bars)[0]
		if mean > low {
			line[i] = []rune(bars)[int(math.Ceil((mean-low)/(high-low)*7))]
		}
	}
	return string(line)
}
