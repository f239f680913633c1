/** @jsxImportSource termlings/design */
import { Screen, Frame, Text } from "termlings/design"

export const meta = {
  id: "starter",
  title: "Starter",
  intent: "A plain card to build on",
  size: { width: 1200, height: 630 },
}

export const props = {
  eyebrow: { type: "string", default: "Coming soon" },
  title: { type: "string", default: "Say the one thing that people should remember" },
  subtitle: { type: "string", default: "Then add a line that tells them why it matters, and what to do next." },
  ctaLabel: { type: "string", default: "Find out more" },
}

export default function Design({ eyebrow, title, subtitle, ctaLabel }) {
  return (
    <Screen id="page">
      <Frame id="body" className="flex-1 items-center justify-center gap-6 px-16 py-10">
        <Text id="eyebrow" className="text-xl font-semibold uppercase tracking-widest text-center text-muted-foreground" fitText={{ min: 14, maxLines: 1 }}>
          {eyebrow}
        </Text>
        <Text id="title" className="px-16 text-6xl font-bold leading-tight text-center" fitText={{ min: 28 }}>
          {title}
        </Text>
        <Text id="subtitle" className="px-16 text-2xl leading-snug text-center text-muted-foreground" fitText={{ min: 18 }}>
          {subtitle}
        </Text>
        <Frame id="button" className="mt-4 rounded-full bg-primary px-10 py-4">
          <Text id="cta" className="text-2xl font-semibold text-center text-primary-foreground" fitText={{ min: 16, maxLines: 1 }}>
            {ctaLabel}
          </Text>
        </Frame>
      </Frame>
      <Frame id="band" className="h-10 shrink-0 items-center justify-center bg-primary">
        <Frame id="mark" className="h-2 w-16 rounded-full bg-accent" />
      </Frame>
    </Screen>
  )
}
