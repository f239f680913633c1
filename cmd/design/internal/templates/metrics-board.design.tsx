/** @jsxImportSource termlings/design */
import { Screen, Frame, Text } from "termlings/design"

export const meta = {
  id: "metrics-board",
  title: "Metrics board",
  intent: "Report three figures",
  size: { width: 1200, height: 630 },
}

export const props = {
  headline: { type: "string", default: "The quarter in three numbers" },
  statOneValue: { type: "string", default: "12,400" },
  statOneLabel: { type: "string", default: "Orders sent out" },
  statTwoValue: { type: "string", default: "98%" },
  statTwoLabel: { type: "string", default: "Arrived on time" },
  statThreeValue: { type: "string", default: "3 days" },
  statThreeLabel: { type: "string", default: "From order to door" },
}

export default function Design({
  headline,
  statOneValue,
  statOneLabel,
  statTwoValue,
  statTwoLabel,
  statThreeValue,
  statThreeLabel,
}) {
  return (
    <Screen id="page">
      <Frame id="header" className="flex-1 flex-row items-end gap-12 bg-primary px-16 py-12">
        <Text id="headline" className="flex-1 text-6xl font-bold leading-tight text-primary-foreground" fitText={{ min: 26 }}>
          {headline}
        </Text>
        <Frame id="bars" className="mb-3 shrink-0 flex-row items-end gap-2">
          <Frame id="bar-1" className="h-5 w-5 rounded bg-accent" />
          <Frame id="bar-2" className="h-8 w-5 rounded bg-accent" />
          <Frame id="bar-3" className="h-12 w-5 rounded bg-accent" />
          <Frame id="bar-4" className="h-16 w-5 rounded bg-accent" />
        </Frame>
      </Frame>
      <Frame id="stats" className="flex-1 flex-row items-center gap-10 px-16 py-10">
        <Frame id="stat-1" className="flex-1 flex-row gap-6">
          <Frame id="rule-1" className="w-1 shrink-0 rounded-full bg-border" />
          <Frame id="figure-1" className="flex-1 gap-3 py-3">
            <Text id="value-1" className="text-6xl font-bold leading-tight" fitText={{ min: 24, max: 72, maxLines: 1 }}>
              {statOneValue}
            </Text>
            <Text id="label-1" className="text-3xl text-muted-foreground" fitText={{ min: 16 }}>
              {statOneLabel}
            </Text>
          </Frame>
        </Frame>
        <Frame id="stat-2" className="flex-1 flex-row gap-6">
          <Frame id="rule-2" className="w-1 shrink-0 rounded-full bg-border" />
          <Frame id="figure-2" className="flex-1 gap-3 py-3">
            <Text id="value-2" className="text-6xl font-bold leading-tight" fitText={{ min: 24, max: 72, maxLines: 1 }}>
              {statTwoValue}
            </Text>
            <Text id="label-2" className="text-3xl text-muted-foreground" fitText={{ min: 16 }}>
              {statTwoLabel}
            </Text>
          </Frame>
        </Frame>
        <Frame id="stat-3" className="flex-1 flex-row gap-6">
          <Frame id="rule-3" className="w-1 shrink-0 rounded-full bg-border" />
          <Frame id="figure-3" className="flex-1 gap-3 py-3">
            <Text id="value-3" className="text-6xl font-bold leading-tight" fitText={{ min: 24, max: 72, maxLines: 1 }}>
              {statThreeValue}
            </Text>
            <Text id="label-3" className="text-3xl text-muted-foreground" fitText={{ min: 16 }}>
              {statThreeLabel}
            </Text>
          </Frame>
        </Frame>
      </Frame>
    </Screen>
  )
}
