package retouche.omegat;

import java.awt.BorderLayout;
import java.awt.FlowLayout;
import java.awt.GridLayout;
import java.awt.Window;
import java.awt.event.KeyEvent;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JCheckBox;
import javax.swing.JComponent;
import javax.swing.JDialog;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JPasswordField;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import javax.swing.KeyStroke;
import javax.swing.SwingUtilities;

import org.omegat.core.Core;
import org.omegat.core.data.IProject;

/** The server's settings, and the open project's memories. */
@SuppressWarnings("serial")
final class SettingsDialog extends JDialog {
    private final IProject project = Core.getProject();
    private final JCheckBox enabled = new JCheckBox("Use Retouche", Settings.enabled());
    private final JTextField address = new JTextField(Settings.address());
    private final JPasswordField key = new JPasswordField(Settings.key());
    private final JTextArea status = new JTextArea(2, 30);
    private final JButton connect = button("Connect", this::connect);
    private final MemoriesPanel memories = new MemoriesPanel(savedChoice());

    SettingsDialog(Window parent) {
        super(parent, "Retouche", ModalityType.APPLICATION_MODAL);
        JPanel content = new JPanel(new BorderLayout(8, 8));
        content.setBorder(BorderFactory.createEmptyBorder(10, 10, 10, 10));
        content.add(serverPanel(), BorderLayout.NORTH);
        content.add(projectPanel());
        content.add(buttons(), BorderLayout.SOUTH);
        setContentPane(content);
        setDefaultCloseOperation(DISPOSE_ON_CLOSE);
        KeyStroke escape = KeyStroke.getKeyStroke(KeyEvent.VK_ESCAPE, 0);
        getRootPane().registerKeyboardAction(event -> dispose(), escape, JComponent.WHEN_IN_FOCUSED_WINDOW);
        pack();
        setLocationRelativeTo(parent);
        connect();
    }

    private JComponent serverPanel() {
        status.setEditable(false);
        status.setFocusable(false);
        status.setOpaque(false);
        status.setLineWrap(true);
        status.setWrapStyleWord(true);
        JPanel labels = column(label("Address:", address), label("Key:", key));
        JPanel outcome = new JPanel(new BorderLayout(8, 0));
        outcome.add(status);
        outcome.add(row(connect), BorderLayout.EAST);
        JPanel panel = new JPanel(new BorderLayout(8, 6));
        panel.add(enabled, BorderLayout.NORTH);
        panel.add(labels, BorderLayout.WEST);
        panel.add(column(address, key));
        panel.add(outcome, BorderLayout.SOUTH);
        return panel;
    }

    private JComponent projectPanel() {
        if (!project.isProjectLoaded()) {
            return new JLabel("Memories are chosen for each project. Open one to choose its memories.");
        }
        memories.setBorder(BorderFactory.createCompoundBorder(
                BorderFactory.createTitledBorder("This project only"), BorderFactory.createEmptyBorder(4, 6, 6, 6)));
        return memories;
    }

    private JComponent buttons() {
        JButton ok = button("OK", this::save);
        getRootPane().setDefaultButton(ok);
        return row(ok, button("Cancel", this::dispose));
    }

    private ProjectChoice savedChoice() {
        try {
            return ProjectChoice.of(project);
        } catch (IOException damaged) {
            return ProjectChoice.NONE; // This dialog is how the user mends it.
        }
    }

    private void connect() {
        Server server = new Server(address.getText(), new String(key.getPassword()));
        status.setText("Connecting...");
        connect.setEnabled(false);
        CompletableFuture.runAsync(() -> {
            try {
                Catalogue catalogue = new Catalogue(server);
                SwingUtilities.invokeLater(() -> {
                    status.setText("Connected" + (catalogue.keyName == null ? "." : " as " + catalogue.keyName + "."));
                    memories.offer(catalogue);
                });
            } catch (IOException failure) {
                SwingUtilities.invokeLater(() -> status.setText(failure.getMessage()));
            } finally {
                SwingUtilities.invokeLater(() -> connect.setEnabled(true));
            }
        });
    }

    private void save() {
        if (memories.lacksMemoryToSendTo()) {
            status.setText("Choose the memory to send confirmed segments to.");
            return;
        }
        try {
            if (project.isProjectLoaded()) {
                memories.choice().save(project);
            }
        } catch (IOException unwritable) {
            status.setText("The project's memories could not be saved: " + unwritable.getMessage());
            return;
        }
        Settings.save(enabled.isSelected(), address.getText(), new String(key.getPassword()));
        dispose();
        // The pane may still show a suggestion from a memory that is no longer chosen.
        if (Plugin.EDITOR.activeEntry() != null) {
            Core.getMachineTranslatePane().forceLoad();
        }
    }

    private static JLabel label(String text, JComponent field) {
        JLabel label = new JLabel(text);
        label.setLabelFor(field);
        return label;
    }

    private static JButton button(String text, Runnable action) {
        JButton button = new JButton(text);
        button.addActionListener(event -> action.run());
        return button;
    }

    private static JPanel column(JComponent... parts) {
        return filled(new JPanel(new GridLayout(0, 1, 0, 6)), parts);
    }

    private static JPanel row(JComponent... parts) {
        return filled(new JPanel(new FlowLayout(FlowLayout.TRAILING, 6, 0)), parts);
    }

    private static JPanel filled(JPanel panel, JComponent... parts) {
        for (JComponent part : parts) {
            panel.add(part);
        }
        return panel;
    }
}
