/** @jsxImportSource termlings/design */
import { Screen, Frame, Text } from "termlings/design"

export const meta = {
  id: "og-testimonial",
  title: "Testimonial preview",
  intent: "Let a customer make the case",
  size: { width: 1200, height: 630 },
}

export const props = {
  quote: { type: "string", default: "Put a customer’s own words here. One honest sentence does more than a page of praise." },
  author: { type: "string", default: "Customer’s name" },
  company: { type: "string", default: "Their company" },
}

export default function Design({ quote, author, company }) {
  return (
    <Screen id="page" className="gap-3 bg-primary px-16 py-12">
      <Frame id="bubble" className="flex-1 flex-row items-center gap-8 rounded-3xl bg-background p-12 shadow">
        <Frame id="bar" className="h-full w-2 shrink-0 rounded-full bg-accent" />
        <Text id="quote" className="flex-1 text-5xl font-semibold leading-snug" fitText={{ min: 22 }}>
          “{quote}”
        </Text>
      </Frame>
      <Frame id="speaker" className="flex-row gap-6 pl-12">
        <Frame id="trail" className="shrink-0 gap-2">
          <Frame id="trail-large" className="ml-4 h-10 w-10 rounded-full bg-background" />
          <Frame id="trail-small" className="ml-12 h-5 w-5 rounded-full bg-background" />
        </Frame>
        <Frame id="credit" className="flex-1 gap-1 pt-6">
          <Text id="author" className="text-3xl font-bold text-primary-foreground" fitText={{ min: 16, maxLines: 1 }}>
            {author}
          </Text>
          <Text id="company" className="text-2xl text-primary-foreground" fitText={{ min: 14, maxLines: 1 }}>
            {company}
          </Text>
        </Frame>
      </Frame>
    </Screen>
  )
}
