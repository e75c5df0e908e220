"""One small network, as other programs would write it. P(Wet = yes) is 0.41."""

from functools import cache

HUGIN = """% A garden
net { node_size = (80 40); HR_Desc = "Two\\nlines"; HR_Grid_X = "10"; }
node Rain { label = "It rains; 100%"; position = (10 200); states = ("yes" "no"); owner = "Ann"; }
discrete node Wet
{
    position = (10 0);
    states = ("yes " no);
    HR_Desc = "Say \\"wet\\"";
}
potential (Rain |) { data = (0.3 0.7); experience = (12); }
potential (Wet | Rain)
{
    data = ((0.9 0.1)   % Rain=yes; (
            (0.2 0.8)); % Rain=no
    experience = (5 0);
}
"""

NETICA = """// ~->[DNET-1]->~
bnet Garden {
title = "The garden";
visual V1 {
    nodefont = font {shape= "Arial"; size= 9;};
    NodeSet Causes {Color = 0x00FFE0C1;};
    };
define node Binary { kind = NATURE; discrete = TRUE; states = (yes, no); };
node Rain (Binary) {
    parents = ();
    probs = (0.3, 0.7);
    numcases = 12;
    title = "It\\nrains";
    comment = "One \\
        line // and more";
    visual V1 { center = (176, 137); };
    };
node Wet (Binary) {
    parents = (Rain);
    probs =
        // yes  no
        ((0.9,  0.1),  // yes
         (0.2,  0.8)); // no ;
    evidence = #1;
    };
node Depth {
    discrete = FALSE;
    levels = (-INFINITY, 0, 10, INFINITY);
    parents = (Wet);
    functable = (10, -3);
    };
node K { kind = CONSTANT; discrete = FALSE; title = "A constant"; value = 5; };
NodeSet Causes {Nodes = (Rain);};
};
"""

XDSL = """<?xml version="1.0" encoding="ISO-8859-1"?>
<smile version="1.0" id="Garden">
<nodes>
<cpt id="Rain" diagtype="target">
<state id="yes" fault="true" /><state id="no" />
<probabilities>0.3 0.7</probabilities>
<property id="owner">Ann</property>
</cpt>
<cpt id="Wet">
<state id="yes" /><state id="no" />
<parents>Rain</parents>
<probabilities>0.9 0.1 0.2 0.8</probabilities>
</cpt>
</nodes>
<cases><case name="Puddles"><evidence node="Wet" state="yes" /></case></cases>
<extensions><genie version="1.0" app="GeNIe" name="The garden">
<comment>Two\\nlines</comment>
<submodel id="Sky"><name>The sky</name><position>0 0 80 40</position>
<node id="Rain"><name>It rains</name><interior color="FF99CC" />
<position>0 0 60 30</position></node>
</submodel>
<node id="Wet"><name>Wet</name><interior color="e5f6f7" /><position>0 60 60 90</position></node>
<textbox><caption>Mind</caption><position>0 50 90 70</position></textbox>
</genie></extensions>
</smile>
"""

UAI = """BAYES
2
2 2
2
2 0 1
1 0

4 0.9 0.1 0.2 0.8
2 0.3 0.7
"""

CONTINUOUS = """net {}
node Shift { states = ("low" "high"); }
continuous node X {}
continuous node Y {}
potential (Shift) { data = (0.25 0.75); }
potential (X | Shift) { data = (normal (0, 1) normal (2, 4)); }
potential (Y | X) { data = normal (1 - 2 * X, 9); }
"""

CLONED = """class Weather {
node Rain { states = ("yes" "no"); }
node Wet { states = ("yes" "no"); }
temporal T_Rain : Rain {}
temporal T_Wet : Wet {}
potential (T_Rain) { data = (0.3 0.7); }
potential (T_Wet | T_Rain) { data = ((0.5 0.5) (0 1)); }
potential (Rain | T_Rain) { data = ((0.6 0.4) (0.1 0.9)); }
potential (Wet | Rain) { data = ((0.9 0.1) (0.2 0.8)); }
}
"""


@cache
def pgmpy_bif_reader():
    """pgmpy's reader, made to build its grammar once only, since that takes a second."""
    from pgmpy.readwrite import BIFReader

    variables = BIFReader.get_variable_grammar(None)
    tables = BIFReader.get_probability_grammar(None)

    class Reader(BIFReader):
        def get_variable_grammar(self):
            return variables

        def get_probability_grammar(self):
            return tables

    return Reader
