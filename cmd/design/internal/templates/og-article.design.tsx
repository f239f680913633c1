/** @jsxImportSource termlings/design */
import { Screen, Frame, Text } from "termlings/design"

export const meta = {
  id: "og-article",
  title: "Article preview",
  intent: "The picture shown when an article is shared",
  size: { width: 1200, height: 630 },
}

export const props = {
  category: { type: "string", default: "Engineering" },
  title: { type: "string", default: "What a year of small releases taught us about planning the really large ones" },
  author: { type: "string", default: "Author’s name" },
  site: { type: "string", default: "example.com" },
}

export default function Design({ category, title, author, site }) {
  return (
    <Screen id="page" className="flex-row">
      <Frame id="spine" className="w-12 shrink-0 items-center bg-primary pt-16">
        <Frame id="mark" className="h-12 w-2 rounded-full bg-accent" />
      </Frame>
      <Frame id="body" className="flex-1 justify-between gap-6 p-16">
        <Frame id="tag" className="self-start rounded-lg bg-primary px-5 py-2.5">
          <Text id="category" className="text-xl font-semibold uppercase tracking-widest text-primary-foreground" fitText={{ min: 14, maxLines: 1 }}>
            {category}
          </Text>
        </Frame>
        <Text id="title" className="pr-16 text-6xl font-bold leading-tight" fitText={{ min: 28 }}>
          {title}
        </Text>
        <Frame id="footer" className="gap-6">
          <Frame id="rule" className="h-0.5 bg-foreground" />
          <Frame id="byline" className="flex-row items-center gap-10">
            <Text id="author" className="flex-1 text-3xl font-semibold" fitText={{ min: 16, maxLines: 1 }}>
              {author}
            </Text>
            <Text id="site" className="flex-1 text-2xl text-right text-muted-foreground" fitText={{ min: 14, maxLines: 1 }}>
              {site}
            </Text>
          </Frame>
        </Frame>
      </Frame>
    </Screen>
  )
}
