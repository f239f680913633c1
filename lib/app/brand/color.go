package brand

import (
	"image/color"
	"math"
	"strconv"
	"strings"
)

// ParseColor reads a CSS colour: hex, rgb(), hsl(), oklch(), oklab(), the first
// colour of light-dark(), or one of the basic names.
func ParseColor(s string) (color.NRGBA, bool) {
	s = strings.ToLower(strings.TrimSpace(s))
	if pair, ok := strings.CutPrefix(s, "light-dark("); ok {
		s, _, _ = strings.Cut(pair, ",")
		if strings.Contains(s, "(") {
			s = pair[:strings.Index(pair, ")")+1]
		}
		s = strings.TrimSpace(s)
	}
	if digits, ok := strings.CutPrefix(s, "#"); ok {
		return parseHex(digits)
	}
	if name, rest, ok := strings.Cut(s, "("); ok && strings.HasSuffix(rest, ")") {
		return parseFunction(name, strings.FieldsFunc(rest[:len(rest)-1], func(r rune) bool { return strings.ContainsRune(" \t\n,/", r) }))
	}
	return parseHex(namedColors[s])
}

var namedColors = map[string]string{
	"transparent": "0000", "black": "000", "silver": "c0c0c0", "gray": "808080", "grey": "808080", "white": "fff", "maroon": "800000",
	"red": "f00", "purple": "800080", "fuchsia": "f0f", "green": "008000", "lime": "0f0", "olive": "808000", "yellow": "ff0",
	"navy": "000080", "blue": "00f", "teal": "008080", "aqua": "0ff", "orange": "ffa500", "rebeccapurple": "639",
}

func parseHex(digits string) (color.NRGBA, bool) {
	if len(digits) == 3 || len(digits) == 4 {
		var doubled []byte
		for _, digit := range []byte(digits) {
			doubled = append(doubled, digit, digit)
		}
		digits = string(doubled)
	}
	if len(digits) == 6 {
		digits += "ff"
	}
	n, err := strconv.ParseUint(digits, 16, 32)
	return color.NRGBA{uint8(n >> 24), uint8(n >> 16), uint8(n >> 8), uint8(n)}, err == nil && len(digits) == 8
}

func parseFunction(name string, words []string) (color.NRGBA, bool) {
	// Each space has what 100% stands for in its three places and in the opacity.
	var full [4]float64
	var convert func(a, b, c float64) [3]float64
	switch name {
	case "rgb", "rgba":
		full, convert = [4]float64{255, 255, 255, 1}, func(r, g, b float64) [3]float64 { return [3]float64{r / 255, g / 255, b / 255} }
	case "hsl", "hsla":
		full, convert = [4]float64{360, 100, 100, 1}, fromHSL
	case "oklch":
		full, convert = [4]float64{1, 0.4, 360, 1}, fromOKLCH
	case "oklab":
		full, convert = [4]float64{1, 0.4, 0.4, 1}, fromOKLab
	}
	if convert == nil || len(words) < 3 || len(words) > 4 {
		return color.NRGBA{}, false
	}
	v := [4]float64{3: 1}
	for i, word := range words {
		if word == "none" {
			word = "0"
		}
		digits, isShare := strings.CutSuffix(strings.TrimSuffix(word, "deg"), "%")
		n, err := strconv.ParseFloat(digits, 64)
		if err != nil || !(math.Abs(n) < 1e6) {
			return color.NRGBA{}, false
		}
		v[i] = n
		if isShare {
			v[i] = n * full[i] / 100
		}
	}
	level := func(x float64) uint8 { return uint8(math.Round(255 * min(max(x, 0), 1))) }
	rgb := convert(v[0], v[1], v[2])
	return color.NRGBA{level(rgb[0]), level(rgb[1]), level(rgb[2]), level(v[3])}, true
}

func fromHSL(hue, saturation, lightness float64) (rgb [3]float64) {
	l := lightness / 100
	for i, offset := range []float64{0, 8, 4} {
		k := math.Mod(offset+math.Mod(hue, 360)/30+12, 12)
		rgb[i] = l - saturation/100*min(l, 1-l)*max(-1, min(k-3, 9-k, 1))
	}
	return rgb
}

func fromOKLCH(lightness, chroma, hue float64) [3]float64 {
	return fromOKLab(lightness, chroma*math.Cos(hue*math.Pi/180), chroma*math.Sin(hue*math.Pi/180))
}

func fromOKLab(lightness, a, b float64) [3]float64 {
	l := math.Pow(lightness+0.3963377774*a+0.2158037573*b, 3)
	m := math.Pow(lightness-0.1055613458*a-0.0638541728*b, 3)
	s := math.Pow(lightness-0.0894841775*a-1.2914855480*b, 3)
	gamma := func(x float64) float64 {
		if x <= 0.0031308 {
			return 12.92 * x
		}
		return 1.055*math.Pow(x, 1/2.4) - 0.055
	}
	return [3]float64{
		gamma(4.0767416621*l - 3.3077115913*m + 0.2309699292*s),
		gamma(-1.2684380046*l + 2.6097574011*m - 0.3413193965*s),
		gamma(-0.0041960863*l - 0.7034186147*m + 1.7076147010*s),
	}
}
