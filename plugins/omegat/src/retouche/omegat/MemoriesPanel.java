package retouche.omegat;

import java.awt.BorderLayout;
import java.awt.Dimension;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import javax.swing.Box;
import javax.swing.DefaultListCellRenderer;
import javax.swing.JCheckBox;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JScrollPane;

/** The part of the dialog that belongs to the open project. */
@SuppressWarnings("serial")
final class MemoriesPanel extends JPanel {
    private final Box list = Box.createVerticalBox();
    private final Map<String, JCheckBox> ticks = new LinkedHashMap<>();
    private final JCheckBox send = new JCheckBox("Send confirmed segments to:");
    private final JComboBox<String> sendTo = new JComboBox<>();

    MemoriesPanel(ProjectChoice choice) {
        super(new BorderLayout(6, 6));
        JScrollPane scrolled = new JScrollPane(list);
        scrolled.setPreferredSize(new Dimension(460, 130));
        scrolled.getVerticalScrollBar().setUnitIncrement(16);
        sendTo.setRenderer(withoutHtml(new DefaultListCellRenderer()));
        send.addItemListener(event -> sendTo.setEnabled(send.isSelected()));
        send.setSelected(choice.sendTo != null);
        sendTo.setEnabled(send.isSelected());
        JPanel sending = new JPanel(new BorderLayout(6, 0));
        sending.add(send, BorderLayout.WEST);
        sending.add(sendTo);
        add(new JLabel("Search these memories:"), BorderLayout.NORTH);
        add(scrolled);
        add(sending, BorderLayout.SOUTH);
        fill(choice, Collections.emptyMap(), Collections.emptySet());
    }

    void offer(Catalogue catalogue) {
        fill(choice(), catalogue.readable, catalogue.writable);
    }

    boolean lacksMemoryToSendTo() {
        return send.isSelected() && sendTo.getSelectedItem() == null;
    }

    /** The memory that is written to has the first priority. */
    ProjectChoice choice() {
        String written = send.isSelected() ? (String) sendTo.getSelectedItem() : null;
        List<String> memories = new ArrayList<>();
        ticks.forEach((name, tick) -> {
            if (tick.isSelected()) {
                memories.add(name.equals(written) ? 0 : memories.size(), name);
            }
        });
        return new ProjectChoice(memories, written);
    }

    /** What was chosen stays, even if the server is away or no longer offers it. Nothing else is preselected. */
    private void fill(ProjectChoice choice, Map<String, String> readable, Set<String> writable) {
        ticks.clear();
        list.removeAll();
        choice.memories.forEach(name -> addTick(name, readable.get(name)).setSelected(true));
        readable.forEach((name, pairs) -> {
            if (!ticks.containsKey(name)) {
                addTick(name, pairs);
            }
        });
        sendTo.removeAllItems();
        writable.forEach(sendTo::addItem);
        if (choice.sendTo != null && !writable.contains(choice.sendTo)) {
            sendTo.addItem(choice.sendTo);
        }
        sendTo.setSelectedItem(choice.sendTo);
        list.revalidate();
        list.repaint();
    }

    private JCheckBox addTick(String name, String pairs) {
        JCheckBox tick = withoutHtml(new JCheckBox());
        tick.setText(pairs == null ? name : name + "  (" + pairs + ")");
        ticks.put(name, tick);
        list.add(tick);
        return tick;
    }

    /** Swing would render a name that begins with an html tag, and fetch its images. */
    private static <T extends JComponent> T withoutHtml(T component) {
        component.putClientProperty("html.disable", true);
        return component;
    }
}
