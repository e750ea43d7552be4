// Installs the hooks.

import { answerQuestions, reportClosedRoots, reportListeners, reportScriptedClicks } from './report.js';
import { followWork } from './work.js';

followWork();
reportListeners();
reportClosedRoots();
reportScriptedClicks();
answerQuestions();
