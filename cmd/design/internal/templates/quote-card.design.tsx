/** @jsxImportSource termlings/design */
import { Screen, Frame, Text } from "termlings/design"

export const meta = {
  id: "quote-card",
  title: "Quote card",
  intent: "A quotation for a square post",
  size: { width: 1080, height: 1080 },
}

export const props = {
  quote: { type: "string", default: "Choose a sentence that is worth reading twice, and give it all the room it needs." },
  author: { type: "string", default: "Speaker’s name" },
  role: { type: "string", default: "What they do" },
}

export default function Design({ quote, author, role }) {
  return (
    <Screen id="page" className="bg-primary p-12">
      <Frame id="card" className="flex-1 rounded-3xl bg-background p-6 shadow">
        <Frame id="body" className="flex-1 justify-between gap-10 p-16">
          <Frame id="marks" className="shrink-0 flex-row gap-3">
            <Frame id="mark-long" className="h-4 w-16 rounded-full bg-primary" />
            <Frame id="mark-short" className="h-4 w-8 rounded-full bg-accent" />
          </Frame>
          <Text id="quote" className="text-6xl font-bold leading-snug" fitText={{ min: 26, max: 72 }}>
            “{quote}”
          </Text>
          <Frame id="credit" className="flex-row gap-6">
            <Frame id="bar" className="w-2 shrink-0 rounded-full bg-primary" />
            <Frame id="names" className="flex-1 gap-2">
              <Text id="author" className="text-4xl font-bold" fitText={{ min: 20, maxLines: 1 }}>
                {author}
              </Text>
              <Text id="role" className="text-3xl text-muted-foreground" fitText={{ min: 18, maxLines: 2 }}>
                {role}
              </Text>
            </Frame>
          </Frame>
        </Frame>
      </Frame>
    </Screen>
  )
}
