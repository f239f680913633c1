/** @jsxImportSource termlings/design */
import { Screen, Frame, Text } from "termlings/design"

export const meta = {
  id: "og-standard",
  title: "Link preview",
  intent: "The picture shown when a page is shared",
  size: { width: 1200, height: 630 },
}

export const props = {
  eyebrow: { type: "string", default: "Field guide" },
  title: { type: "string", default: "Everything you need for a good first week" },
  subtitle: { type: "string", default: "Short lessons, worked examples and a checklist to keep." },
  site: { type: "string", default: "example.com" },
}

export default function Design({ eyebrow, title, subtitle, site }) {
  return (
    <Screen id="page" className="flex-row">
      <Frame id="body" className="flex-1 justify-between gap-6 p-16">
        <Text id="eyebrow" className="text-xl font-semibold uppercase tracking-widest text-muted-foreground" fitText={{ min: 14, maxLines: 1 }}>
          {eyebrow}
        </Text>
        <Frame id="words" className="gap-6">
          <Text id="title" className="text-6xl font-bold leading-tight" fitText={{ min: 28 }}>{title}</Text>
          <Text id="subtitle" className="text-3xl leading-snug text-muted-foreground" fitText={{ min: 18 }}>
            {subtitle}
          </Text>
        </Frame>
        <Frame id="footer" className="flex-row items-center gap-3">
          <Frame id="dot" className="h-4 w-4 shrink-0 rounded-full bg-primary" />
          <Text id="site" className="flex-1 text-2xl font-semibold" fitText={{ min: 14, maxLines: 1 }}>
            {site}
          </Text>
        </Frame>
      </Frame>
      <Frame id="pattern" className="shrink-0 justify-center gap-6 bg-primary px-16">
        <Frame id="row-1" className="flex-row gap-6">
          <Frame id="tile-1-1" className="h-16 w-16 rounded-full border-4 border-primary-foreground" />
          <Frame id="tile-1-2" className="h-16 w-16 rounded-full bg-accent" />
          <Frame id="tile-1-3" className="h-16 w-16 rounded-2xl bg-primary-foreground" />
        </Frame>
        <Frame id="row-2" className="flex-row gap-6">
          <Frame id="tile-2-1" className="h-16 w-16 rounded-2xl bg-primary-foreground" />
          <Frame id="tile-2-2" className="h-16 w-16 rounded-full border-4 border-primary-foreground" />
          <Frame id="tile-2-3" className="h-16 w-16 rounded-full bg-accent" />
        </Frame>
        <Frame id="row-3" className="flex-row gap-6">
          <Frame id="tile-3-1" className="h-16 w-16 rounded-full bg-accent" />
          <Frame id="tile-3-2" className="h-16 w-16 rounded-2xl border-4 border-accent" />
          <Frame id="tile-3-3" className="h-16 w-16 rounded-full border-4 border-primary-foreground" />
        </Frame>
        <Frame id="row-4" className="flex-row gap-6">
          <Frame id="tile-4-1" className="h-16 w-16 rounded-full border-4 border-primary-foreground" />
          <Frame id="tile-4-2" className="h-16 w-16 rounded-2xl bg-primary-foreground" />
          <Frame id="tile-4-3" className="h-16 w-16 rounded-full bg-accent" />
        </Frame>
        <Frame id="row-5" className="flex-row gap-6">
          <Frame id="tile-5-1" className="h-16 w-16 rounded-full bg-accent" />
          <Frame id="tile-5-2" className="h-16 w-16 rounded-2xl bg-primary-foreground" />
          <Frame id="tile-5-3" className="h-16 w-16 rounded-full border-4 border-primary-foreground" />
        </Frame>
      </Frame>
    </Screen>
  )
}
