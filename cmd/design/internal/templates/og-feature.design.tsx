/** @jsxImportSource termlings/design */
import { Screen, Frame, Text } from "termlings/design"

export const meta = {
  id: "og-feature",
  title: "Feature preview",
  intent: "Announce a feature by its three best points",
  size: { width: 1200, height: 630 },
}

export const props = {
  title: { type: "string", default: "Shared drafts are here" },
  featureOne: { type: "string", default: "Write together, in the same page" },
  featureTwo: { type: "string", default: "Go back to any earlier version" },
  featureThree: { type: "string", default: "Publish when everyone agrees" },
  site: { type: "string", default: "example.com" },
}

export default function Design({ title, featureOne, featureTwo, featureThree, site }) {
  return (
    <Screen id="page" className="flex-row">
      <Frame id="left" className="flex-1 bg-primary">
        <Frame id="lead" className="flex-1 justify-between gap-6 p-16">
          <Frame id="mark" className="h-3 w-16 shrink-0 rounded-full bg-accent" />
          <Text id="title" className="text-6xl font-bold leading-tight text-primary-foreground" fitText={{ min: 26 }}>
            {title}
          </Text>
          <Text id="site" className="text-2xl font-semibold text-primary-foreground" fitText={{ min: 14, maxLines: 1 }}>
            {site}
          </Text>
        </Frame>
      </Frame>
      <Frame id="right" className="flex-1 bg-muted">
        <Frame id="points" className="flex-1 gap-6 px-12 py-16">
          <Frame id="point-1" className="flex-1 flex-row items-center gap-6 rounded-2xl border border-border bg-background px-8 py-4 shadow-sm">
            <Frame id="badge-1" className="h-16 w-16 shrink-0 items-center justify-center rounded-full bg-accent">
              <Text id="number-1" className="text-3xl font-bold text-accent-foreground">1</Text>
            </Frame>
            <Text id="feature-1" className="flex-1 text-3xl font-semibold" fitText={{ min: 16 }}>
              {featureOne}
            </Text>
          </Frame>
          <Frame id="point-2" className="flex-1 flex-row items-center gap-6 rounded-2xl border border-border bg-background px-8 py-4 shadow-sm">
            <Frame id="badge-2" className="h-16 w-16 shrink-0 items-center justify-center rounded-full bg-accent">
              <Text id="number-2" className="text-3xl font-bold text-accent-foreground">2</Text>
            </Frame>
            <Text id="feature-2" className="flex-1 text-3xl font-semibold" fitText={{ min: 16 }}>
              {featureTwo}
            </Text>
          </Frame>
          <Frame id="point-3" className="flex-1 flex-row items-center gap-6 rounded-2xl border border-border bg-background px-8 py-4 shadow-sm">
            <Frame id="badge-3" className="h-16 w-16 shrink-0 items-center justify-center rounded-full bg-accent">
              <Text id="number-3" className="text-3xl font-bold text-accent-foreground">3</Text>
            </Frame>
            <Text id="feature-3" className="flex-1 text-3xl font-semibold" fitText={{ min: 16 }}>
              {featureThree}
            </Text>
          </Frame>
        </Frame>
      </Frame>
    </Screen>
  )
}
