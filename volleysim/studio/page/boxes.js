// The boxes that are typed in, as a form or as a table. The server owns their values: a box holds a draft only
// from the first keystroke until the server has answered it. A spell of typing lasts until Enter, Esc or leaving the
// box, and whatever it sends replaces what it sent before.
const TYPING_PAUSE = 700;
let edits = 0, spells = 0;

const Box = {
  props: { cell: Object, answered: Number, steppers: Boolean, about: String },
  emits: ["edit"],
  data: () => ({ draft: null, sent: 0 }),
  template: `
    <select v-if="cell.options" class="box" v-bind="shared" @change="choose($event.target.value)">
      <option v-for="(label, value) in cell.options" :value="value" :selected="value === shown">{{ label }}</option>
    </select>
    <span v-else class="stepper" :class="cell.kind">
      <button v-if="stepped" tabindex="-1" aria-hidden="true" @click="step(-1)">−</button>
      <input class="box" v-bind="shared" :value="shown" :placeholder="cell.blank" :readonly="cell.fixed"
        :style="{'--letters': Math.max(shown.length, 1)}" autocomplete="off" spellcheck="false" maxlength="5000"
        @input="type($event.target.value)" @blur="finish" @keydown.enter="finish" @keydown.esc="escape"
        @keydown.up="arrow($event, 1)" @keydown.down="arrow($event, -1)">
      <button v-if="stepped" tabindex="-1" aria-hidden="true" @click="step(1)">+</button>
    </span>`,
  computed: {
    shown() { return this.draft ?? this.cell.text; },
    stepped() { return this.steppers && this.cell.kind === "whole"; },
    shared() {
      const { label, problem, was, help } = this.cell;
      return {
        "aria-label": label,
        "aria-invalid": Boolean(problem),
        "aria-describedby": this.about,
        title: this.steppers ? null : [help, was].filter(Boolean).join(" ") || null,
        class: { changed: was, sent: this.sent, typing: this.draft !== null && !this.sent },
      };
    },
  },
  watch: {
    answered(number) { if (this.sent && number >= this.sent) this.forget(); },
  },
  unmounted() { clearTimeout(this.timer); },
  methods: {
    type(text) {
      this.spell ??= { number: ++spells, from: this.shown, sent: false };
      this.forget();
      this.draft = text;
      if (this.cell.kind === "whole" && /^-?\d+$/.test(text)) this.timer = setTimeout(this.commit, TYPING_PAUSE);
    },
    commit() { if (this.draft !== null && !this.sent) this.send(this.draft); },
    finish() {
      this.commit();
      this.spell = null;
    },
    escape() {
      this.spell?.sent ? this.send(this.spell.from) : this.forget();
      this.spell = null;
    },
    choose(text) {
      this.send(text);
      this.spell = null;
    },
    forget() {
      clearTimeout(this.timer);
      [this.draft, this.sent] = [null, 0];
    },
    send(text) {
      clearTimeout(this.timer);
      [this.draft, this.sent] = [text, ++edits];
      if (this.spell) this.spell.sent = true;
      this.$emit("edit", this.cell.id, text, this.sent, this.spell?.number ?? ++spells);
    },
    step(way) {
      const next = (parseInt(this.shown.replace(/[, ]/g, "")) || 0) + way * this.cell.step;
      const within = Math.min(Math.max(next, this.cell.low ?? next), this.cell.high ?? next);
      if (String(within) !== this.shown) this.choose(String(within));
    },
    arrow(event, way) {
      const row = event.target.closest("tr");
      if (!row && !this.stepped) return;
      event.preventDefault();
      if (!row) return this.step(way);
      const rows = [...row.parentNode.querySelectorAll("tr:has(.box)")], next = rows[rows.indexOf(row) - way];
      next?.cells[event.target.closest("td").cellIndex]?.querySelector("input")?.select();
    },
  },
};

export default {
  components: { Box },
  props: { groups: Array, columns: Array, rows: Array, answered: Number },
  emits: ["edit", "act"],
  template: `
    <div v-if="groups" class="form">
      <div v-for="(group, g) in groups" :key="group.id" class="group">
        <div v-for="(cell, c) in group.cells" :key="cell.id" class="rule" :class="cell.kind">
          <span class="label">{{ cell.label }} <small v-if="cell.was" class="was">{{ cell.was }}</small></span>
          <Box :cell="cell" :answered="answered" :about="'help-' + g + ' problem-' + g + '-' + c" steppers @edit="pass" />
          <p v-if="cell.problem" :id="'problem-' + g + '-' + c" class="problem" role="alert">{{ cell.problem }}</p>
          <p v-if="cell.help" class="help">{{ cell.help }}</p>
        </div>
        <p v-if="group.help" :id="'help-' + g" class="help">{{ group.help }}</p>
      </div>
    </div>
    <div v-else class="grid">
      <table>
        <thead><tr><th v-for="column in columns" scope="col" :title="column.help">{{ column.label }}</th></tr></thead>
        <tbody>
          <template v-for="(row, r) in rows" :key="row.key">
            <tr :class="{ more: row.more }">
              <td v-for="(cell, c) in row.cells" :key="cell.id ?? c" :class="cell.look">
                <Box v-if="cell.id" :cell="cell" :answered="answered" :about="'wrong-' + r" @edit="pass" />
                <button v-for="act in cell.acts" class="link once" :aria-label="act.label"
                  @click="$emit('act', row.key, act.id)">{{ act.text }}</button>
                {{ cell.id ? "" : cell.text }}
                <small v-if="cell.meaning" class="meaning">{{ cell.meaning }}</small>
              </td>
            </tr>
            <tr v-if="row.cells.some(cell => cell.problem)" class="more">
              <td :colspan="columns.length" :id="'wrong-' + r">
                <template v-for="cell in row.cells">
                  <p v-if="cell.problem" class="problem" role="alert">{{ cell.problem }}</p>
                </template>
              </td>
            </tr>
          </template>
        </tbody>
      </table>
    </div>`,
  methods: {
    pass(...edit) { this.$emit("edit", ...edit); },
  },
};
