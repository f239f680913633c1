/** @jsxImportSource termlings/design */
import { Screen, Frame, Text } from "termlings/design"

export const meta = {
  id: "og-pricing",
  title: "Pricing preview",
  intent: "Show three plans at a glance",
  size: { width: 1200, height: 630 },
}

export const props = {
  headline: { type: "string", default: "A plan for every size of team" },
  starterPrice: { type: "string", default: "$0" },
  growthPrice: { type: "string", default: "$24" },
  scalePrice: { type: "string", default: "$96" },
}

export default function Design({ headline, starterPrice, growthPrice, scalePrice }) {
  return (
    <Screen id="page" className="gap-10 bg-muted p-16">
      <Text id="headline" className="text-6xl font-bold leading-tight text-center" fitText={{ min: 28, maxLines: 3 }}>
        {headline}
      </Text>
      <Frame id="plans" className="flex-1 flex-row gap-6">
        <Frame id="starter" className="flex-1 py-6">
          <Frame id="starter-card" className="flex-1 items-center justify-center gap-5 rounded-3xl p-6 border border-border bg-background">
            <Text id="starter-name" className="text-xl font-semibold uppercase tracking-widest text-muted-foreground">
              Starter
            </Text>
            <Text id="starter-price" className="text-6xl font-bold leading-tight text-center" fitText={{ min: 20, max: 84, maxLines: 1 }}>
              {starterPrice}
            </Text>
            <Frame id="starter-mark" className="h-2 w-12 shrink-0 rounded-full bg-border" />
          </Frame>
        </Frame>
        <Frame id="growth" className="flex-1">
          <Frame id="growth-card" className="flex-1 items-center justify-center gap-5 rounded-3xl p-6 bg-primary shadow">
            <Text id="growth-name" className="text-xl font-semibold uppercase tracking-widest text-primary-foreground">
              Growth
            </Text>
            <Text id="growth-price" className="text-6xl font-bold leading-tight text-center text-primary-foreground" fitText={{ min: 20, max: 84, maxLines: 1 }}>
              {growthPrice}
            </Text>
            <Frame id="growth-mark" className="h-2 w-12 shrink-0 rounded-full bg-accent" />
          </Frame>
        </Frame>
        <Frame id="scale" className="flex-1 py-6">
          <Frame id="scale-card" className="flex-1 items-center justify-center gap-5 rounded-3xl p-6 border border-border bg-background">
            <Text id="scale-name" className="text-xl font-semibold uppercase tracking-widest text-muted-foreground">
              Scale
            </Text>
            <Text id="scale-price" className="text-6xl font-bold leading-tight text-center" fitText={{ min: 20, max: 84, maxLines: 1 }}>
              {scalePrice}
            </Text>
            <Frame id="scale-mark" className="h-2 w-12 shrink-0 rounded-full bg-border" />
          </Frame>
        </Frame>
      </Frame>
    </Screen>
  )
}
