// Fits the text of the page that page.go wrote, and returns one measure for each
// node, in the order of the document. See measure in draw.go.
(async () => {
	const slack = 1; // pixels of overflow that are only rounding
	const nodes = [...document.querySelectorAll('.node')];
	const paragraphs = node => [...node.children].filter(child => child.localName === 'p');
	const texts = nodes.filter(node => paragraphs(node).length > 0);
	const pixels = (element, property) => parseFloat(getComputedStyle(element).getPropertyValue(property));
	const edges = ({left, top, right, bottom}) => ({left, top, right, bottom});
	const graphemes = new Intl.Segmenter();

	function contentBox(node) {
		const box = edges(node.getBoundingClientRect());
		for (const [side, inward] of [['left', 1], ['top', 1], ['right', -1], ['bottom', -1]])
			box[side] += inward * (pixels(node, `border-${side}-width`) + pixels(node, `padding-${side}`));
		return box;
	}

	// How far the children that hold text reach out of a node, or push later ones out.
	// A box that clips may hold decoration that is too large on purpose.
	function spill(node) {
		const room = contentBox(node);
		const {overflow, flexDirection} = getComputedStyle(node), end = flexDirection === 'row' ? 'right' : 'bottom';
		let most = 0, pushed = false;
		for (const child of node.children) {
			const box = child.getBoundingClientRect();
			if (child.textContent.trim() !== '') {
				most = Math.max(most, room.left - box.left, room.top - box.top, box.right - room.right, box.bottom - room.bottom);
				pushed = overflow === 'visible';
			} else if (pushed) {
				most = Math.max(most, box[end] - room[end]);
			}
		}
		return most > slack ? most : 0;
	}

	const lineCount = node =>
		Math.round(paragraphs(node).reduce((sum, p) => sum + p.getBoundingClientRect().height, 0) / pixels(node, 'line-height'));

	// The texts that have a word too long for a line.
	function withBrokenWords(among) {
		const all = among.flatMap(paragraphs);
		all.forEach(p => p.style.overflowWrap = 'normal');
		const broken = new Set(all.filter(p => p.scrollWidth > p.clientWidth + slack).map(p => p.parentNode));
		all.forEach(p => p.style.overflowWrap = '');
		return broken;
	}

	// Each round shrinks the texts that break a rule of their own or, once none does,
	// a tenth of those in each box that is too full: the longest, unless they have given
	// up much already.
	function fit() {
		const size = node => parseFloat(node.style.fontSize);
		const first = new Map(), least = new Map();
		const bulk = node => node.textContent.length * (size(node) / first.get(node)) ** 4;
		for (const node of texts.filter(node => 'min' in node.dataset)) {
			if (+node.dataset.max) node.style.fontSize = node.dataset.max + 'px';
			first.set(node, size(node));
			least.set(node, +node.dataset.min || Math.ceil(size(node) / 2));
		}
		for (;;) {
			const able = [...least.keys()].filter(node => size(node) > least.get(node)).sort((a, b) => bulk(b) - bulk(a));
			const chosen = withBrokenWords(able);
			able.filter(node => lineCount(node) > (+node.dataset.lines || Infinity)).forEach(node => chosen.add(node));
			for (const full of able.length > 0 && chosen.size === 0 ? nodes.filter(spill) : []) {
				const inside = able.filter(node => full.contains(node));
				inside.slice(0, Math.ceil(inside.length / 10)).forEach(node => chosen.add(node));
			}
			if (chosen.size === 0) return;
			for (const node of chosen)
				node.style.fontSize = Math.max(least.get(node), Math.floor(size(node) * 0.97)) + 'px';
		}
	}

	// The distance from the top of a text's rectangles to its baseline.
	const ascents = new Map();
	function ascent(node) {
		const font = [node.style.fontSize, node.style.fontWeight, node.style.fontStyle, node.lang].join();
		if (ascents.has(font)) return ascents.get(font);
		const probe = document.createElement('div'), mark = document.createElement('span'), range = new Range();
		probe.style.cssText = 'position: absolute; white-space: pre';
		mark.style.display = 'inline-block';
		probe.append('x', mark);
		node.append(probe);
		range.selectNode(probe.firstChild);
		ascents.set(font, mark.getBoundingClientRect().bottom - range.getBoundingClientRect().top);
		probe.remove();
		return ascents.get(font);
	}

	// Splits a paragraph into the stretches that lie on one line and go one way.
	function stretches(p) {
		const range = new Range(), found = [];
		range.selectNodeContents(p);
		const fragments = [...range.getClientRects()];
		for (const {segment, index} of graphemes.segment(p.textContent)) {
			range.setStart(p.firstChild, index);
			range.setEnd(p.firstChild, index + segment.length);
			const box = [...range.getClientRects()].sort((a, b) => b.width - a.width)[0];
			if (!box) continue;
			const middle = (box.left + box.right) / 2;
			const holds = f => f && Math.abs(f.top - box.top) < 0.5 && f.left <= middle && middle <= f.right;
			const last = found.at(-1);
			if (last && holds(last.fragment)) last.characters.push({segment, box});
			else found.push({fragment: fragments.find(holds), characters: [{segment, box}]});
		}
		return found.map(stretch => stretch.characters);
	}

	function runs(node) {
		const rise = ascent(node), inked = c => c.segment.trim() !== '' && c.box.width > 0;
		return paragraphs(node).flatMap(p => stretches(p).filter(all => all.some(inked)).map(all => {
			const kept = all.slice(all.findIndex(inked), all.findLastIndex(inked) + 1);
			const first = kept[0].box, last = kept.at(-1).box;
			return {
				text: kept.map(c => c.segment).join(''),
				left: Math.min(first.left, last.left), right: Math.max(first.right, last.right), baseline: first.top + rise,
				rtl: kept.length > 1 ? last.left < first.left : getComputedStyle(p).direction === 'rtl',
			};
		}));
	}

	// A character that no font has is drawn just like a code point that is none.
	const pen = new OffscreenCanvas(48, 48).getContext('2d', {willReadFrequently: true});
	pen.font = '24px ' + getComputedStyle(document.body).fontFamily;
	function look(character) {
		pen.clearRect(0, 0, 48, 48);
		pen.fillText(character, 8, 32);
		return new Uint32Array(pen.getImageData(0, 0, 48, 48).data.buffer).join();
	}
	const none = '\u{10FFFF}', lacking = look(none), lackingWidth = pen.measureText(none).width;
	const missing = node => [...new Set(node.textContent)].filter(c =>
		!/[\s\p{Default_Ignorable_Code_Point}]/u.test(c) && pen.measureText(c).width === lackingWidth && look(c) === lacking);

	await Promise.all([...document.images].map(image => image.complete || new Promise(done => image.onload = image.onerror = done)));
	// Not text-transform, so that the characters measured are those drawn.
	for (const p of texts.filter(node => 'uppercase' in node.dataset).flatMap(paragraphs)) {
		try {
			p.textContent = p.textContent.toLocaleUpperCase(p.parentNode.lang || 'en');
		} catch { // no language tag
			p.textContent = p.textContent.toUpperCase();
		}
	}
	fit();
	const broken = withBrokenWords(texts);
	const undecodable = await Promise.all(nodes.map(node => node.decode?.().then(() => false, () => true)));
	return nodes.map((node, i) => ({
		box: edges(node.getBoundingClientRect()), content: contentBox(node), spill: spill(node), undecodable: undecodable[i],
		ratio: node.naturalWidth / node.naturalHeight || 0,
		...texts.includes(node) && {
			size: pixels(node, 'font-size'), lines: lineCount(node), runs: runs(node), brokenWord: broken.has(node), missing: missing(node),
		},
	}));
})()
