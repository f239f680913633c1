(() => {
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  const painted = () => Promise.race([pause(250), new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))]);
  const boxOf = (e) => [...e.getClientRects()].find((box) => box.width > 1 && box.height > 1);
  const shown = (e) => !!boxOf(e) && getComputedStyle(e).visibility === 'visible';
  const parentOf = (e) => e.assignedSlot || e.parentNode || e.host;
  const lineage = (e) => (e ? [e, ...lineage(parentOf(e))] : []);
  const describe = (e) => `${e.localName}${e.id ? '#' + e.id : ''} ${(e.innerText || '').slice(0, 60)}`.trim();
  const shadowHosts = (root) => [...root.querySelectorAll('*')].filter((e) => e.shadowRoot);
  const all = (selector, root = document) => [...root.querySelectorAll(selector), ...shadowHosts(root).flatMap((e) => all(selector, e.shadowRoot))];
  const controlOf = (e) => (e instanceof HTMLLabelElement && e.control) || e;

  function kindOf(e) {
    if (e instanceof HTMLSelectElement) return 'select';
    if (e instanceof HTMLTextAreaElement || e.isContentEditable) return 'text';
    if (e instanceof HTMLInputElement) {
      if (/^(date|time|datetime-local|month|week|color|range)$/.test(e.type)) return 'value';
      return /^(text|search|url|tel|email|password|number)$/.test(e.type) ? 'text' : e.type === 'file' ? 'file' : 'none';
    }
    return e.matches('html, body, a, button, summary') ? 'none' : 'other';
  }

  // cover returns what a click at a point would reach in place of e.
  function cover(e, x, y) {
    const root = e.getRootNode();
    const hit = root.elementFromPoint(x, y);
    if (!hit) return 'the edge of the window';
    const reached = hit === root.host || lineage(hit).some((above) => above === e || above.control === e);
    return reached ? '' : describe(hit);
  }

  // Points of the part of a box that is in the window, the middle first.
  function points(box) {
    const left = Math.max(box.left, 0), width = Math.min(box.right, innerWidth) - left;
    const top = Math.max(box.top, 0), height = Math.min(box.bottom, innerHeight) - top;
    return [0.5, 0.1, 0.9].flatMap((down) => [0.5, 0.1, 0.9].map((across) => ({ x: left + width * across, y: top + height * down })));
  }

  function textOf(node, hosts) {
    if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\s+/g, ' ');
    if (node.nodeType !== Node.ELEMENT_NODE) return '';
    const display = getComputedStyle(node).display;
    if (display === 'none') return '';
    const slotted = node instanceof HTMLSlotElement ? node.assignedNodes({ flatten: true }) : null;
    const inner = slotted || hosts.has(node) || node.querySelector('slot')
      ? [...(slotted || (node.shadowRoot || node).childNodes)].map((child) => textOf(child, hosts)).join('')
      : node.innerText ?? node.textContent;
    return /^(inline|contents)/.test(display) ? inner : `\n${inner}\n`;
  }

  const unrendered = () => document.scripts.length > 0 && !document.body?.innerText.trim()
    && !all('*').some((e) => e.shadowRoot || (e.matches('img, svg, canvas, video, iframe, frame, embed, input, textarea, select, button') && shown(e)));
  const redirecting = () => [...document.querySelectorAll('meta[http-equiv=refresh i]')].some((e) => /^\s*[0-2](\.\d*)?\s*[;,]\s*\S/.test(e.content));

  function changed(e) {
    e.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
    e.dispatchEvent(new Event('change', { bubbles: true }));
  }

  return {
    painted,
    scheme() { return location.protocol; },
    connected() { return this.isConnected; },
    visible() { return shown(this); },
    control() { return controlOf(this); },
    reveal() { this.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' }); },

    // scroll moves the innermost box under the pointer that can still go that way, as a wheel does.
    scroll(where, pixels, x, y) {
      const sideways = where === 'left' || where === 'right', sign = /up|left|top/.test(where) ? -1 : 1;
      const boxes = lineage(document.elementFromPoint(x || innerWidth / 2, y || innerHeight / 2))
        .filter((e) => e instanceof Element && /auto|scroll/.test(getComputedStyle(e)[sideways ? 'overflowX' : 'overflowY']));
      for (const e of [...boxes, document.scrollingElement]) {
        const before = e.scrollLeft + e.scrollTop;
        const distance = /top|bottom/.test(where) ? e.scrollHeight : pixels || 0.9 * (sideways ? e.clientWidth : e.clientHeight);
        e.scrollBy({ [sideways ? 'left' : 'top']: sign * distance, behavior: 'instant' });
        if (e.scrollLeft + e.scrollTop !== before) return;
      }
    },

    // rest waits for a page that is only on the way to its content, and then until
    // that has not changed for a moment, or for a second.
    async rest(patience) {
      await painted();
      for (const deadline = Date.now() + patience; Date.now() < deadline && (unrendered() || redirecting()); ) await pause(50);
      let stirred = true;
      const observer = new MutationObserver(() => { stirred = true; });
      observer.observe(document, { subtree: true, childList: true, characterData: true });
      for (let left = 12; stirred && left > 0; left--) {
        stirred = false;
        await pause(80);
      }
      observer.disconnect();
    },

    async find(selector, patience) {
      for (const deadline = Date.now() + patience; ; await pause(50)) {
        const found = all(selector);
        if (found.length || Date.now() > deadline) return found.find(shown) || found[0] || null;
      }
    },

    focused() {
      let e = document.activeElement;
      while (e?.shadowRoot?.activeElement) e = e.shadowRoot.activeElement;
      return e;
    },

    traits() {
      const e = controlOf(this);
      const link = lineage(this).find((above) => above instanceof HTMLAnchorElement && above.href);
      return {
        kind: kindOf(e), readOnly: !!e.readOnly, multiple: !!e.multiple, scheme: link?.protocol, download: !!link?.hasAttribute('download'),
        disabled: e.matches(':disabled') || e.getAttribute('aria-disabled') === 'true',
      };
    },

    // aim scrolls to the element, or to the label of a hidden one, and returns where to click.
    async aim(block) {
      const e = [this, ...(this.labels || []), ...this.children].find(shown);
      if (!e) return { hidden: true };
      const free = () => points(boxOf(e)).find((p) => !cover(e, p.x, p.y));
      if (block || !free()) e.scrollIntoView({ block: block || 'center', inline: 'center', behavior: 'instant' });
      const before = JSON.stringify(boxOf(e));
      await painted();
      if (!shown(e)) return { hidden: true };
      const middle = points(boxOf(e))[0], point = free();
      return point ? { ...point, moving: JSON.stringify(boxOf(e)) !== before } : { cover: cover(e, middle.x, middle.y) };
    },

    // outward turns a point inside this frame element into one of its own document.
    async outward(x, y) {
      await painted();
      const box = this.getBoundingClientRect(), style = getComputedStyle(this), scale = box.width / this.offsetWidth || 1;
      x = box.left + (this.clientLeft + parseFloat(style.paddingLeft) + x) * scale;
      y = box.top + (this.clientTop + parseFloat(style.paddingTop) + y) * scale;
      return { x, y, cover: cover(this, x, y) };
    },

    focus(selectAll) {
      const e = controlOf(this);
      e.focus();
      if (!e.matches(':focus-within')) return false;
      if (selectAll && kindOf(e) === 'text') e.select ? e.select() : getSelection().selectAllChildren(e);
      return true;
    },

    choose(wanted) {
      const e = controlOf(this), plain = (s) => s.replace(/\s+/g, ' ').trim().toLowerCase();
      const options = [...e.options].filter((option) => !option.matches(':disabled'));
      const option = options.find((o) => o.label === wanted) || options.find((o) => o.value === wanted) || options.find((o) => plain(o.label) === plain(wanted));
      if (!option) return false;
      option.selected = !e.multiple || !option.selected;
      changed(e);
      return true;
    },

    assign(value) {
      const e = controlOf(this), before = e.value;
      e.value = value;
      if (e.value.toLowerCase() !== value.toLowerCase()) {
        e.value = before;
        return false;
      }
      changed(e);
      return true;
    },

    read(most) {
      const root = document.body || document.documentElement;
      if (!root) return { text: '' };
      const hosts = all('*').filter((e) => e.shadowRoot);
      const text = hosts.length ? textOf(root, new Set(hosts.flatMap(lineage))).replace(/\n\s*\n/g, '\n') : root.innerText ?? root.textContent;
      return { text: text.trim().slice(0, most), password: all('input[type=password]').some(shown) };
    },

    frame(index) { return all('iframe, frame').filter(shown)[index] || null; },

    // cursor draws on a canvas, which no content security policy forbids.
    async cursor(x, y, name, pixels) {
      const canvas = Object.assign(document.createElement('canvas'), { width: 200, height: 80, ariaHidden: 'true' });
      canvas.style.cssText = `all: initial; position: fixed; z-index: 2147483647; pointer-events: none; left: ${x || innerWidth / 2}px; top: ${y || innerHeight / 2}px`;
      const pen = canvas.getContext('2d');
      pixels.forEach((row, down) => row.forEach((color, across) => {
        pen.fillStyle = color || 'transparent';
        pen.fillRect(across * 4, down * 4, 4, 4);
      }));
      pen.font = 'bold 13px sans-serif';
      pen.fillStyle = '#111';
      pen.fillRect(0, 52, pen.measureText(name).width + 8, 20);
      pen.fillStyle = '#fff';
      pen.fillText(name, 4, 67);
      document.documentElement.append(canvas);
      setTimeout(() => canvas.remove(), 10000);
      await painted();
    },
  };
})()
