// Finds the lines of text that a page shows, and paints any group of them without the others.
// Lines are hidden with the Custom Highlight API, which changes neither the DOM nor the layout.
fullPage => {
  const MOST_GROUPS = 24, MARK = 'data-donegate-hide';
  const HIDE = `color: transparent !important; -webkit-text-fill-color: transparent !important;
    -webkit-text-stroke-color: transparent !important;`;
  const STYLE = `::highlight(donegate) { ${HIDE} fill: transparent; stroke: transparent }
    [${MARK}], [${MARK}]::before, [${MARK}]::after { transition: none !important }
    [${MARK}~=before]::before, [${MARK}~=after]::after { ${HIDE} }
    [${MARK}~=field], [${MARK}~=field]::placeholder { -webkit-text-fill-color: #0000 !important }
    [${MARK}~=gradient] { background: none !important }
    [${MARK}~=drawn] { fill: transparent !important; stroke: transparent !important }`;
  const WORDS = /[\p{L}\p{N}]/u, ICON_FONT = /^[^,]*(icon|awesome|material symbols)/i;
  const NO_TEXT_INPUT = /^(checkbox|radio|range|color|hidden|image)$/;

  const lines = [], pictures = [], roots = [], paused = [];
  const box = (left, top, width, height) => ({left, top, right: left + width, bottom: top + height});
  const moved = (rect, {x, y}) =>
    box(rect.left + x, rect.top + y, rect.right - rect.left, rect.bottom - rect.top);
  const common = (a, b) => ({
    left: Math.max(a.left, b.left), top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom),
  });
  const exceeds = (rect, width, height) =>
    rect.right - rect.left > width && rect.bottom - rect.top > height;
  const styleOf = (element, pseudo) =>
    element.ownerDocument.defaultView.getComputedStyle(element, pseudo);
  const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
  const rectsOf = range => [...range.getClientRects()].filter(rect => rect.width > 0);

  function isShown(element) {
    if (styleOf(element).visibility !== 'visible') return false;
    while (styleOf(element).display === 'contents') element = parentOf(element);
    return element.checkVisibility({checkOpacity: true});
  }

  function add(line, rect, style, frame) {
    const size = Math.min(parseFloat(style.fontSize) * (line.zoom ?? 1), rect.bottom - rect.top);
    // A font's box is taller than its glyphs, and would touch the next line's.
    const height = rect.bottom - rect.top, spare = height < 1.7 * size ? height - 1.1 * size : 0;
    const place = moved(rect, frame);
    place.top += Math.max(0, spare * 0.6);
    place.bottom -= Math.max(0, spare * 0.4);
    const visible = common(place, frame.view);
    if (exceeds(visible, 2, 2) && !ICON_FONT.test(style.fontFamily))
      lines.push({
        characters: line.text.trim().length, ...line, ...visible, size,
        isCrushed: isCrushed(line.text, style),
      });
  }

  function addText(node, frame) {
    const element = parentOf(node);
    if (!WORDS.test(node.data) || !element) return;
    const range = node.ownerDocument.createRange();
    range.selectNodeContents(node);
    const rects = rectsOf(range);
    if (!rects.length || !isShown(element)) return;
    const style = styleOf(element), matrix = element.getScreenCTM?.();
    let switches = {node};
    if (matrix) switches = {element, part: 'drawn', zoom: Math.hypot(matrix.a, matrix.b)};
    else if (/, 0\)$/.test(style.webkitTextFillColor)) {
      let painter = element;
      while (painter && styleOf(painter).backgroundClip !== 'text') painter = parentOf(painter);
      if (painter) switches = {element: painter, part: 'gradient'};
    }
    const characters = node.data.replace(/\s+/g, ' ').trim().length / rects.length;
    rects.forEach((rect, index) =>
      add({...switches, index, text: node.data, characters}, rect, style, frame));
  }

  // Spacing so far below zero that a line's letters or words run into each other.
  function isCrushed(text, style) {
    const ems = name => parseFloat(style[name]) / parseFloat(style.fontSize);
    return (ems('letterSpacing') <= -0.2 && /[\p{L}\p{N}]{3}/u.test(text))
      || (ems('wordSpacing') <= -0.75 && /\S\s+\S/.test(text));
  }

  // Fields and generated content have no ranges. A box that is too large does no harm,
  // since the pixels say where the text is.
  function addField(element, frame) {
    if (NO_TEXT_INPUT.test(element.type)) return;
    const value = element.type === 'password' ? element.value && 'a password' : element.value;
    const text = element.selectedOptions?.[0]?.label || value || element.placeholder || '';
    if (WORDS.test(text) && isShown(element))
      add({element, part: 'field', text}, element.getBoundingClientRect(), styleOf(element), frame);
  }

  function addGenerated(element, part, frame) {
    const style = styleOf(element, `::${part}`);
    if (style.content === 'none' || style.display === 'none') return;
    const content = style.content.replace(/url\(".*?"\)| \/ ".*"$/g, '');
    const text = [...content.matchAll(/"((?:[^"\\]|\\.)*)"|counters?\(/g)]
      .map(match => match[1]?.replace(/\\[0-9a-f]+ ?/g, ' ') ?? '0').join('');
    if (!WORDS.test(text) || !isShown(element)) return;
    const px = name => parseFloat(style[name]) || 0, size = px('fontSize');
    let rect = element.getBoundingClientRect();
    if (style.position === 'absolute' || style.position === 'fixed') {
      const holder = styleOf(element).position === 'static' ? element.offsetParent : element;
      const view = element.ownerDocument.defaultView;
      let origin = {left: -view.scrollX, top: -view.scrollY};
      if (style.position === 'fixed') origin = {left: 0, top: 0};
      else if (holder && styleOf(holder).position !== 'static')
        origin = holder.getBoundingClientRect();
      const shift = new DOMMatrix(style.transform);
      const width = px('width') + px('paddingLeft') + px('paddingRight');
      const height = Math.max(size, px('height')) + px('paddingTop') + px('paddingBottom');
      const swing = Math.abs(shift.b) * width / 2;
      rect = box(origin.left + px('left') + px('marginLeft') + shift.e,
        origin.top + px('top') + px('marginTop') + shift.f - swing, width, height + 2 * swing);
    }
    const width = Math.max(rect.right - rect.left, Math.min(text.length, 40) * size * 0.6);
    add({element, part, text}, box(rect.left, rect.top, width, rect.bottom - rect.top), style, frame);
  }

  function visit(root, frame) {
    roots.push({root});
    for (const animation of root.getAnimations()) {
      if (animation.playState !== 'running' || typeof animation.currentTime !== 'number') continue;
      paused.push([animation, animation.playbackRate]);
      animation.playbackRate = 0;
    }
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      if (node.nodeType === Node.TEXT_NODE) { addText(node, frame); continue; }
      if (node.shadowRoot) visit(node.shadowRoot, frame);
      if (node.matches('input, textarea, select')) addField(node, frame);
      for (const part of ['before', 'after']) addGenerated(node, part, frame);
      const isSealed = node.localName.includes('-') && !node.shadowRoot && !node.childNodes.length;
      if (!(isSealed || node.matches('canvas, iframe, object, embed')) || !isShown(node)) continue;
      const rect = moved(node.getBoundingClientRect(), frame), view = common(rect, frame.view);
      if (!exceeds(view, 24, 12)) continue;
      if (!node.contentDocument) pictures.push(view);
      else visit(node.contentDocument,
        {x: rect.left + node.clientLeft, y: rect.top + node.clientTop, view});
    }
  }

  // The characters of one line of a text node: where the count of its rectangles goes up.
  function findOffsets(line) {
    const range = line.node.ownerDocument.createRange();
    const startOf = index => {
      let [low, high] = [0, line.node.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        range.setStart(line.node, 0);
        range.setEnd(line.node, middle + 1);
        if (rectsOf(range).length > index) high = middle; else low = middle + 1;
      }
      return low;
    };
    return [startOf(line.index), startOf(line.index + 1)];
  }

  // Lines that may collide go into different groups, so that one picture shows a whole group.
  function findPairs() {
    const pairs = [];
    let open = [];
    for (const line of lines.sort((a, b) => a.top - b.top)) {
      open = open.filter(other => other.bottom > line.top);
      const met = open.filter(other => {
        const size = Math.min(line.size, other.size);
        const isOneSwitch = line.element && line.element === other.element && line.part === other.part;
        return !isOneSwitch && exceeds(common(line, other), 0.25 * size, 0.15 * size);
      });
      const taken = new Set(met.map(other => other.group));
      for (line.group = 0; taken.has(line.group); line.group++);
      if (line.group >= MOST_GROUPS) continue;
      open.push(line);
      if (line.isCrushed) pairs.push([line, line]);
      pairs.push(...met.map(other => [other, line]));
    }
    for (const line of new Set(pairs.flat())) {
      line.isPaired = true;
      if (line.node) line.offsets = findOffsets(line);
    }
    // Text that an ellipsis cuts has a second rectangle, with no characters of its own.
    return pairs.filter(pair => pair.every(({offsets}) => !offsets || offsets[0] < offsets[1]));
  }

  function show(group) {
    const gaps = new Map(), parts = new Map(), isWanted = l => l.isPaired && l.group === group;
    for (const line of lines) {
      if (line.node) gaps.set(line.node, []);
      else parts.set(line.element, (parts.get(line.element) ?? new Set()).add(line.part));
    }
    for (const line of lines.filter(isWanted)) {
      if (line.node) gaps.get(line.node).push(line.offsets);
      else parts.get(line.element).delete(line.part);
    }
    for (const [element, hidden] of parts) element.setAttribute(MARK, [...hidden].join(' '));
    for (const {view} of roots) view.CSS.highlights.set('donegate', new view.Highlight());
    for (const [node, shown] of gaps) {
      const view = node.ownerDocument.defaultView;
      const cuts = [0, ...shown.flat().sort((a, b) => a - b), node.length];
      for (let i = 0; i < cuts.length; i += 2)
        view.CSS.highlights.get('donegate').add(new view.StaticRange({
          startContainer: node, startOffset: cuts[i], endContainer: node, endOffset: cuts[i + 1],
        }));
    }
  }

  function restore() {
    const elements = lines.flatMap(line => line.element ?? []);
    for (const element of elements) element.setAttribute(MARK, '');
    // Styles are settled while transitions are still off, or the text would fade back in.
    for (const element of elements) styleOf(element).color;
    for (const element of elements) element.removeAttribute(MARK);
    for (const {root, view, sheet} of roots) {
      view.CSS.highlights.delete('donegate');
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter(other => other !== sheet);
    }
    for (const [animation, rate] of paused) animation.playbackRate = rate;
  }

  const page = document.documentElement;
  const view = fullPage ? box(0, 0, Infinity, Infinity) : box(0, 0, innerWidth, innerHeight);
  visit(document, {x: fullPage ? scrollX : 0, y: fullPage ? scrollY : 0, view});
  const pairs = findPairs();
  for (const each of roots) {
    each.view = (each.root.ownerDocument ?? each.root).defaultView;
    each.sheet = new each.view.CSSStyleSheet();
    each.sheet.replaceSync(STYLE);
    each.root.adoptedStyleSheets = [...each.root.adoptedStyleSheets, each.sheet];
  }
  const edges = ({left, top, right, bottom}) => [left, top, right, bottom];
  lines.forEach((line, number) => { line.number = number; });
  const layout = JSON.stringify({
    width: fullPage ? Math.max(page.scrollWidth, innerWidth) : innerWidth,
    pictures: pictures.map(edges),
    pairs: pairs.map(pair => pair.map(line => line.number)),
    lines: lines.map(line => ({
      edges: edges(line), size: line.size, group: line.group, characters: line.characters,
      text: line.isPaired ? line.text.slice(...line.offsets ?? []) : '',
      whole: line.isPaired ? line.text.slice(0, 500) : '',
    })),
  });
  return {layout, show, restore};
}
