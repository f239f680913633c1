/** @jsxImportSource termlings/design */
import { Screen, Frame, Text } from "termlings/design"

export const meta = {
  id: "linkedin-announcement",
  title: "LinkedIn announcement",
  intent: "Share news in a feed",
  size: { width: 1200, height: 627 },
}

export const props = {
  headline: { type: "string", default: "We are opening a second studio this spring" },
  subhead: { type: "string", default: "Twice the room, the same people, and a few new desks to fill." },
  cta: { type: "string", default: "See the open roles" },
}

export default function Design({ headline, subhead, cta }) {
  return (
    <Screen id="page" className="bg-primary p-6">
      <Frame id="frame" className="flex-1 justify-between gap-6 rounded-3xl border-2 border-primary-foreground p-12">
        <Frame id="dots" className="flex-row items-center gap-3">
          <Frame id="dot-1" className="h-4 w-4 rounded-full bg-accent" />
          <Frame id="dot-2" className="h-6 w-6 rounded-full bg-accent" />
          <Frame id="dot-3" className="h-8 w-8 rounded-full bg-accent" />
          <Frame id="dot-4" className="h-10 w-10 rounded-full bg-accent" />
        </Frame>
        <Frame id="words" className="gap-6 pr-16">
          <Text id="headline" className="pr-16 text-6xl font-bold leading-tight text-primary-foreground" fitText={{ min: 28 }}>
            {headline}
          </Text>
          <Text id="subhead" className="text-3xl leading-snug text-primary-foreground" fitText={{ min: 18 }}>
            {subhead}
          </Text>
        </Frame>
        <Frame id="button" className="self-start rounded-xl bg-accent px-8 py-4">
          <Text id="cta" className="text-2xl font-bold text-accent-foreground" fitText={{ min: 16, maxLines: 1 }}>
            {cta}
          </Text>
        </Frame>
      </Frame>
    </Screen>
  )
}
