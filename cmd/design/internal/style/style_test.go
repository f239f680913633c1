package style

import (
	"strings"
	"testing"

	"termlings/lib/app/brand"
	"termlings/lib/sys/diag"
)

var light = brand.Colors{Primary: "#2F6B3C", Secondary: "#F4F4F5", Accent: "#F2C14E", Background: "#FFFFFF", Foreground: "#09090B"}

func TestColors(t *testing.T) {
	for typed, want := range map[string]string{
		" #2f6B3c ": "#2F6B3CFF", "#f80": "#FF8800FF", "#f808": "#FF880088", "#11223344": "#11223344", "White": "#FFFFFFFF",
		"rgb(47, 107, 60)": "#2F6B3CFF", "rgba(0 0 100% / 50%)": "#0000FF80", "rgb(300 -4 0)": "#FF0000FF",
		"hsl(120deg 100% 25%)": "#008000FF", "hsl(-120, 100%, 50%)": "#0000FFFF",
		"oklch(62.8% 0.2577 29.23)": "#FF0000FF", "oklch(0.145 0 0)": "#0A0A0AFF",
		"light-dark(#fff, #000)": "#FFFFFFFF", "light-dark(rgb(1, 2, 3), #000)": "#010203FF",
	} {
		if c, err := ParseColor(typed); err != nil || c.css() != want {
			t.Errorf("%s: got %s, %v; want %s", typed, c.css(), err, want)
		}
	}
	for _, typed := range []string{"", "#12345", "#+12345", "2F6B3C", "var(--x)", "rgb(1 2)", "rgb(nan 0 0)", "light-dark(rgb(", "#fff;color:red", "url(x)"} {
		if c, err := ParseColor(typed); err == nil {
			t.Errorf("%s is read as %s", typed, c.css())
		}
	}
}

func TestPalette(t *testing.T) {
	dark := brand.Colors{Primary: "var(--brand)", Background: "#000", Foreground: "#FFFFFF"}
	for _, c := range []struct {
		colors brand.Colors
		unread int
		want   string
	}{
		{light, 0, "primary-foreground=#FFFFFF accent-foreground=#09090B card=#FFFFFF muted=#F0F0F0 muted-foreground=#707071 border=#D3D3D3"},
		{dark, 1, "primary=#2F6B3C accent=#F2C14E card=#595959 card-foreground=#FFFFFF muted=#0F0F0F border=#2E2E2E"},
	} {
		p, unread := NewPalette(c.colors, light)
		if len(unread) != c.unread {
			t.Error(unread)
		}
		for pair := range strings.FieldsSeq(c.want) {
			if token, want, _ := strings.Cut(pair, "="); p[token].Hex() != want {
				t.Errorf("%s is %s, not %s", token, p[token].Hex(), want)
			}
		}
	}
}

func TestClasses(t *testing.T) {
	p, _ := NewPalette(light, light)
	for classes, want := range map[string]string{
		"p-4 px-1.5":              "padding-bottom:16px;padding-left:6px;",
		"px-1.5 p-4":              "padding-left:16px;",
		"mt-auto":                 "margin-top:auto;",
		"w-96 h-[333px]":          "height:333px;width:384px;",
		"w-1/4 max-h-full":        "max-height:100%;width:25.0000%;",
		"flex-1 shrink-0":         "flex-grow:1;flex-shrink:0;",
		"text-sm leading-snug":    "font-size:14px;font-weight:400;line-height:1.35;",
		"leading-snug text-base":  "line-height:1.5;",
		"text-[90px] text-accent": "color:#F2C14EFF;font-size:90px;",
		"border":                  "border:1px solid #D3D3D3FF;",
		"border-primary":          "border:1px solid #2F6B3CFF;",
		"border-4 border-primary": "border:4px solid #2F6B3CFF;",
		"bg-[#123]/50":            "background:#11223380;",
		"rounded-3xl shadow-sm":   "border-radius:24px;box-shadow:0 8px 24px #0F172A1A;",
	} {
		if s, errs := Parse(classes, Base(p), p); errs != nil || !strings.Contains(s.CSS(), want) {
			t.Errorf("%s: got %s, %v; want %s", classes, s.CSS(), errs, want)
		}
	}
	for class := range strings.FieldsSeq(`grid - -4 p- p-0.3 p--1 p-1e2 p-auto pz-4 w-9999 w-3/2 w-1/0 w-[4em] w-[1px;color:red] border-0.5 bg-red-500 bg-primary/200 bg-[url(x)] text-[0px] hover:p-4`) {
		if _, errs := Parse(class, Base(p), p); len(errs) != 1 {
			t.Errorf("%s: %v", class, errs)
		}
	}
	for class, want := range map[string]string{
		"items-centre": "nearest name is items-center", "font-extrabold": "font-bold, font-medium", "shadow-lg": "shadow, shadow-sm",
		"absolute": "only flex layout", "space-y-4": "gap-4", "border-t": "for a rule", "bg-slate-900": "bg-[#2F6B3C]", "truncate": "--help",
	} {
		if _, errs := Parse(class, Base(p), p); !strings.Contains(diag.HintOf(errs[0]), want) {
			t.Errorf("%s: %s", class, diag.HintOf(errs[0]))
		}
	}
}
